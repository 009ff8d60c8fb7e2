// Turns what a program gives into an outcome, by a study's objectives and constraints.
#pragma once

#include "tasks/contract/outcome.hpp"

namespace brood::command {

class Judge {
 public:
  /// Throws `Misuse` for settings that make no sense.
  explicit Judge(const Json& settings);

  Outcome of_result(std::string_view result) const;
  /// See `TunableProblem::outcome_of_entry`.
  Outcome of_entry(Json entry) const;
  /// A trial that breaks a constraint is a failure, and keeps its metrics.
  Outcome of_metrics(Json metrics) const;

  struct Objective {
    /// Higher is better. The function is its own inverse.
    double score_of(double value) const { return minimises ? 0 - value : value; }

    std::string metric;
    bool minimises = false;
  };
  /// The first objective gives the fitness.
  const std::vector<Objective>& objectives() const { return objectives_; }
  /// The metrics of the objectives and the constraints.
  std::vector<std::string> metrics() const;

 private:
  struct Constraint {
    std::string metric;
    double low;
    double high;
  };

  std::vector<Objective> objectives_;
  std::vector<Constraint> constraints_;
};

}  // namespace brood::command
