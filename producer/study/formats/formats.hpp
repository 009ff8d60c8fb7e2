// The task formats, each in a file of its name.
#pragma once

#include "producer/algorithms/coevolution.hpp"
#include "producer/study/formats/task_format.hpp"
#include "tasks/contract/families/convolutional.hpp"
#include "tasks/contract/families/tunable.hpp"

namespace brood::producer {

/// A list of genomes, for an evaluator of the problem.
std::unique_ptr<TaskFormat> candidates_format(const FormatContext& study);
/// A list of genomes, each with the seeds of its episodes, for an evaluator that has a simulator.
std::unique_ptr<TaskFormat> episodes_format(const FormatContext& study, const Contest& contest);
/// One set of parameters, for a user's program.
std::unique_ptr<TaskFormat> program_format(const FormatContext& study,
                                           const TunableProblem& problem);
/// A run of tickets in the algorithm's pedigree. Whole genomes travel as `others` has them.
std::unique_ptr<TaskFormat> teams_format(const FormatContext& study, const Coevolution& algorithm,
                                         std::unique_ptr<TaskFormat> others);
/// A task that times the one candidate, and then the task that `training` gives.
std::unique_ptr<TaskFormat> timed_format(const FormatContext& study, LatencyLimit limit,
                                         std::unique_ptr<TaskFormat> training);

}  // namespace brood::producer
