// What a study remembers beside its individuals.
#pragma once

#include <set>

#include "producer/store/candidate.hpp"
#include "producer/store/definition.hpp"
#include "producer/store/folder.hpp"
#include "producer/store/learning_curve.hpp"

namespace brood::producer {

/// A population as others may see it.
struct Population {
  struct Member {
    IndividualId id = 0;
    double fitness = 0;
    NLOHMANN_DEFINE_TYPE_INTRUSIVE(Member, id, fitness)
  };

  PopulationId id = 0;
  Json settings;                // Has a `name`.
  std::vector<Member> members;  // The best first.
};

/// Budgets are totals over all resumes. The first condition that is met ends the study.
struct StopConditions {
  /// Sets the conditions that `json` names; null removes one.
  void update(const Json& json);
  Json to_json() const;
  bool empty() const { return !minutes && !evaluations && !fitness && !value && !steps; }

  std::optional<double> minutes = {};
  std::optional<std::int64_t> evaluations = {};
  std::optional<double> fitness = {};
  std::optional<double> value = {};        // A target in the sign of the user's program.
  std::optional<std::int64_t> steps = {};  // Of a simulator.
};

/// How a champion has done on a simulator's test seeds.
struct ChampionTest {
  IndividualId id = 0;     // 0 until one has been tested.
  Json metrics = nullptr;  // Null if the test failed.
  NLOHMANN_DEFINE_TYPE_INTRUSIVE(ChampionTest, id, metrics)
};

/// How far a study has come.
struct Tally {
  static Tally from(const Json& json);
  Json to_json() const;

  bool reached_target() const;
  bool is_out_of_time() const { return seconds >= 60 * stop.minutes.value_or(HUGE_VAL); }
  /// Negative if the budget has shrunk below what was done.
  std::int64_t evaluations_left() const {
    return stop.evaluations.value_or(INT64_MAX) - evaluations;
  }
  std::int64_t steps_left() const { return stop.steps.value_or(INT64_MAX) - steps.value_or(0); }
  /// The stop conditions without those that are met.
  StopConditions unmet_conditions() const;

  /// With a `sign` of -1, takes the outcome back.
  void count(const Outcome& outcome, int sign = 1);

  std::int64_t evaluations = 0;
  std::int64_t failed = 0;
  double seconds = 0;
  IndividualId last_id = 0;
  std::optional<Population::Member> best = {};  // Of the main role.
  StopConditions stop = {};
  bool minimises = false;               // A fitness is the negated value of the user's program.
  bool is_exhausted = false;            // Every genome that there is has been evaluated.
  std::set<std::string> programs = {};  // The user's programs that have given results.
  std::vector<LearningCurve> leaders =
      {};  // The networks that train in rounds, the main one first.
  /// Of all episodes but the test's. Empty for a study without a simulator.
  std::optional<std::int64_t> steps = {};
  ChampionTest test = {};
};

/// Candidates that travel as one task. Their ids run on from `first_id`.
struct Batch {
  const std::string& role() const { return candidates.front().role; }

  /// The task's key, so that submitting the task again after a crash finds the first submission.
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
