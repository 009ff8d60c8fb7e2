// A problem whose genomes are a user's parameters, of which each trial is dear.
#pragma once

#include "tasks/contract/vector_problem.hpp"

namespace brood {

/// A trial that a user brings. Without an outcome it is still to be run.
struct GivenTrial {
  Genome genome;
  std::optional<Outcome> outcome = {};
};

/// Its points lie in the unit cube. Parameters that are held fixed have no axis.
class TunableProblem : public VectorProblem {
 public:
  virtual const Axes& axes() const = 0;
  /// The same parameters may score otherwise the next time, or fail by chance.
  virtual bool is_noisy() const = 0;
  /// They never do, so none are run twice.
  virtual bool is_deterministic() const = 0;

  /// Empty if no parameter has a start.
  virtual std::optional<Genome> start() const = 0;
  /// Checks some parameters, and gives the others their starts. Throws `Misuse`.
  virtual Genome completed(const Json& parameters) const = 0;
  /// Steps through all genomes, and round again. Empty if they are countless.
  virtual std::optional<Genome> genome_after(const Genome& genome) const = 0;
  virtual Json value_on(std::size_t axis, double place) const = 0;

  /// The metrics that it seeks to improve. The first gives the fitness.
  virtual std::vector<std::string> objectives() const = 0;
  /// Those, and then the ones that are only constrained.
  virtual std::vector<std::string> needed_metrics() const = 0;
  /// Of a trial that succeeded, for each objective. Higher is better.
  virtual std::vector<double> scores_of(const Outcome& outcome) const = 0;
  /// A fitness in the program's own sign.
  virtual double value_of(double fitness) const = 0;

  /// What this problem makes of the metrics of another study's trial.
  virtual Outcome judged(const Json& metrics) const = 0;
  virtual std::vector<GivenTrial> read_trials(const std::filesystem::path& csv_file) const = 0;
};

inline bool is_noisy(const Problem& problem) {
  const auto* tunable = problem.as<TunableProblem>();
  return tunable != nullptr && tunable->is_noisy();
}

}  // namespace brood
