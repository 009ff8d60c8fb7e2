// What a study of a tunable problem has learned: a recommendation, a Pareto front, and what each
// parameter does.
#pragma once

#include "producer/store/reader.hpp"
#include "tasks/contract/families/tunable.hpp"

namespace brood::producer {

/// `parameters`, and their `expected` value with its 95% interval from `low` to `high`, in the
/// program's own sign. Null unless the problem is noisy and a trial has succeeded.
Json recommendation_of(StudyReader& reader, const Problem& problem);

/// The trials that no other beats in every objective, each with `id`, `parameters` and `metrics`.
/// The fittest comes first. Null unless there are several objectives.
Json pareto_front_of(StudyReader& reader, const Problem& problem);

/// Gives each of `HasParameters::parameters` its `importance` and its `band`, once there are
/// enough trials for a model.
void add_effects(Json& parameters, StudyReader& reader, const Problem& problem);

}  // namespace brood::producer
