// Trains a graph by backpropagation through time, and scores it.
#pragma once

#include "common/random.hpp"
#include "tasks/contract/outcome.hpp"
#include "tasks/time_series/machine/validation.hpp"

namespace brood::series {

/// Throws `Misuse` if the graph is for other columns.
Program program_for(const Graph& graph, const Columns& columns);

struct Recipe {
  int epochs = 0;
  double learning_rate = 0;
  bool may_stay = false;  // Whether its weights as they came can win over those of every epoch.
};

class Trainer {
 public:
  explicit Trainer(const Recordings& recordings);

  /// The outcome's genome has the weights of the epoch that did best in validation. Fitness is
  /// that error, negated; but a graph is credited with no more of a gain over its start than the
  /// training rows bear out. Thousands of graphs would else be bred to fit the validation rows.
  Outcome train(Graph graph, const Recipe& recipe, Random& random) const;

 private:
  /// The errors of the baseline that graphs start from.
  struct StartErrors {
    double training;
    double validation;
  };

  double credited(double validation_error, Machine& machine) const;

  Columns columns_;
  Json baselines_;
  std::vector<Batch> training_;
  Validation validation_;
  std::optional<StartErrors> start_;  // A study before version 0.5 has none.
};

/// The metrics of a graph that runs through each scored recording from its start to its end.
Json score(const Graph& graph, const Recordings& recordings);
/// What it gives for the first rows of a recording, as [row][output] and still scaled.
std::vector<float> run_through(const Program& program, const Recording& recording,
                               std::int64_t rows);

}  // namespace brood::series
