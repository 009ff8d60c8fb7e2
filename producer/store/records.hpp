// What a study remembers.
#pragma once

#include "producer/store/definition.hpp"
#include "producer/store/folder.hpp"

namespace brood::producer {

/// How far a study has come.
struct Tally {
  bool reached_target() const { return best && stop.fitness && best->fitness >= *stop.fitness; }
  /// Negative if the budget has shrunk below what was done.
  std::int64_t evaluations_left() const {
    return stop.evaluations.value_or(INT64_MAX) - evaluations;
  }

  /// With a `sign` of -1, it takes the outcome back.
  void count(const Outcome& outcome, int sign = 1) {
    if (outcome.is_struck) return;
    evaluations += sign;
    if (!outcome.fitness) failed += sign;
  }

  std::int64_t evaluations = 0;
  std::int64_t failed = 0;
  double seconds = 0;
  IndividualId last_id = 0;
  std::optional<Population::Member> best = {};  // Of the main role.
  StopConditions stop = {};
  bool is_exhausted = false;  // Every genome that there is has been evaluated.
};

/// A candidate as it is stored, with its `genome_text`.
std::string stored_text(const Candidate& candidate);
void to_json(Json& json, const Candidate& candidate);
void from_json(const Json& json, Candidate& candidate);

/// Candidates that travel as one task. Their ids run on from `first_id`.
struct Batch {
  const std::string& role() const { return candidates.front().role; }

  /// The task's key, so that submitting it again after a crash finds the first submission.
  std::string key;
  IndividualId first_id = 0;
  std::vector<Candidate> candidates = {};
};

/// An individual whose model is in the folder.
struct Kept {
  IndividualId id = 0;
  double fitness = 0;
  std::optional<Tradeoff> tradeoff = {};
};

}  // namespace brood::producer
