// The result of a trial that a person has run and typed in.
#pragma once

#include "tasks/contract/families/tunable.hpp"

namespace brood::producer {

/// `result` is what an evaluator would give, and `problem` must be tunable. A typing error is no
/// failed trial, so a result that makes no sense throws `Misuse`.
inline Outcome entered_outcome(const Problem& problem, std::string_view result) {
  const Json json = parse_json(result, "the result");
  Outcome outcome = problem.as<TunableProblem>()->outcome_of(to_text(json));
  if (!outcome.fitness && outcome.metrics.empty()) throw Misuse("{}", outcome.error);
  return outcome;
}

}  // namespace brood::producer
