// The family of problems whose genomes are the parameters of a user's own program.
#pragma once

#include "tasks/contract/families/vector.hpp"

namespace brood {

/// A trial that a user brings. Without an outcome it is still to be run.
struct GivenTrial {
  Genome genome;
  std::optional<Outcome> outcome = {};
};

/// Its points lie in the unit cube. Parameters that are held fixed have no axis.
class TunableProblem : public VectorProblem {
 public:
  /// Each task has one candidate, which the program that a worker runs for this type evaluates.
  virtual std::string task_type() const = 0;
  virtual Outcome outcome_of(std::string_view result) const = 0;
  /// The same for a result that a person has entered, whose numbers may be texts such as "0,5". A
  /// typing error is no failed trial, so an entry that makes no sense throws `Misuse`.
  virtual Outcome outcome_of_entry(const Json& entry) const = 0;

  virtual const Axes& axes() const = 0;
  /// The same parameters may score otherwise the next time, or fail by chance.
  virtual bool is_noisy() const = 0;
  /// The same parameters always score the same, so none are run twice.
  virtual bool is_deterministic() const = 0;

  /// Empty if no parameter has a start.
  virtual std::optional<Genome> start() const = 0;
  /// Checks some parameters, and gives the others their starts. Throws `Misuse`.
  virtual Genome completed(const Json& parameters) const = 0;
  /// Steps through all genomes, and round again. Empty if they are countless.
  virtual std::optional<Genome> genome_after(const Genome& genome) const = 0;
  virtual Json value_on(std::size_t axis, double place) const = 0;
  /// As `ConvolutionalProblem::decide`.
  virtual Genome decide(const Choose& choose, Random& random) const = 0;
  /// For plots: up to `count` axes, each with `name`, `log`, `choices` and the genomes' `values`.
  virtual Json parameters(const std::vector<Genome>& genomes, std::size_t first,
                          std::size_t count) const = 0;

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

/// Whether a fitness is the negated value of a user's program.
inline bool minimises(const Problem& problem) {
  const auto* tunable = problem.as<TunableProblem>();
  return tunable != nullptr && tunable->value_of(1) < 0;
}

}  // namespace brood
