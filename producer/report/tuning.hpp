// What a study of a tunable problem has learned: a recommendation, a Pareto front, and what each
// parameter does.
#pragma once

#include "producer/store/reader.hpp"
#include "tasks/contract/families/tunable.hpp"

namespace brood::producer {

struct Recommendation {
  Genome parameters;
  /// The mean value there, with its 95% interval, in the program's own sign.
  double expected = 0;
  double low = 0;
  double high = 0;
  double risk = 0;          // Of a fall.
  std::size_t trials = 0;   // That these parameters have had.
  std::string metric = {};  // That `expected` is of.
  bool is_rough = false;    // The study has too few trials to know its noise.
  NLOHMANN_DEFINE_TYPE_INTRUSIVE(Recommendation, parameters, expected, low, high, risk, trials,
                                 metric, is_rough)
};

/// Empty unless the problem is noisy and a trial has succeeded.
std::optional<Recommendation> recommendation_of(StudyReader& reader, const Problem& problem);

struct FrontTrial {
  IndividualId id = 0;
  Genome parameters;
  Json metrics;
  NLOHMANN_DEFINE_TYPE_INTRUSIVE(FrontTrial, id, parameters, metrics)
};

/// The trials that no other beats in every objective, the fittest first. Empty unless there are
/// several objectives.
std::optional<std::vector<FrontTrial>> pareto_front_of(StudyReader& reader, const Problem& problem);

/// Gives each of `TunableProblem::parameters` its `importance` and its `band`, once there are
/// enough trials. Every importance is 0 if no effect stands out from the noise.
void add_effects(Json& parameters, StudyReader& reader, const Problem& problem);

}  // namespace brood::producer
