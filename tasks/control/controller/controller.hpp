// The problem `controller`: networks that act in a user's own simulator.
#pragma once

#include "common/process.hpp"
#include "tasks/contract/evaluation.hpp"

namespace brood::controller {

constexpr std::string_view problem_name = "controller";

ProblemKind problem_kind();

/// It starts the simulator for its first task, and again after a fault. Its `plain` takes a
/// `SurveyPayload` or an `EpisodesPayload`.
Evaluation evaluation(const Command& simulator);

/// For `brood evaluate`: the model's return on the test seeds. `limits` replace the study's.
Findings evaluate(const RunnableModel& model, const Command& simulator, const Json& limits);

}  // namespace brood::controller
