// The family of problems whose genomes describe convolutional networks. Their trainings can start
// from the weights of another network, and their cost can be a measured time.
#pragma once

#include "nn/model.hpp"
#include "tasks/contract/families/trained.hpp"

namespace brood {

/// Before its training, a candidate is timed by a task of the type `task_type`.
struct LatencyLimit {
  std::string task_type;
  double milliseconds = 0;
};

/// A population that a new study starts with, in place of its algorithm's own.
struct FirstPopulation {
  std::string role;
  Json settings = Json::object();
  std::map<std::string, Json> genomes = {};  // By the files that they come from.
};

/// Where another tool's search has got to.
struct ForeignState {
  Json settings;  // Of the problem.
  std::vector<FirstPopulation> populations = {};
};

class ConvolutionalProblem : public TrainedProblem {
 public:
  /// Hand-made genomes within the limits, which a new study tries before any random ones.
  virtual std::vector<Genome> first_genomes() const { return {}; }
  /// Takes a genome that was bred elsewhere, unless it is beyond the limits. Throws `Misuse` for
  /// JSON that is no genome.
  virtual std::optional<Genome> admit(const Json& foreign) const = 0;
  /// Fits a genome of another study to this problem's limits, in several ways, the likeliest first.
  virtual std::vector<Genome> adopt(const Genome& foreign) const = 0;
  /// A child gets a short first training, however long its parents were trained.
  virtual Genome with_first_training(const Genome& genome) const = 0;
  /// Builds a genome for a search of a tree. The weightiest decisions come first, and the options
  /// of each depend only on the decisions before it.
  virtual Genome decide(const Choose& choose, Random& random) const = 0;

  /// With how many times its MACs a network had best begin a training that is `factor` times as
  /// long as its genome's. 1 if the network had better keep its widths.
  virtual double widening_for(const Genome& genome, double factor) const = 0;
  /// The same layers with about `factor` times the MACs, whatever the limits.
  virtual Genome widen(const Genome& genome, double factor) const = 0;
  /// A model of the genome, with those of the parent's weights that fit.
  virtual nn::Model inherit(const Genome& genome, const nn::Model& parent,
                            Random& random) const = 0;

  /// Whether the study's data has images that a trained network is to label.
  virtual bool needs_teacher() const = 0;

  /// Empty if the settings limit no time.
  virtual std::optional<LatencyLimit> latency_limit() const = 0;
  virtual Json timing_payload(const Genome& genome) const = 0;
  /// A similar network at about `factor` times the cost. Empty if none is cheaper.
  virtual std::optional<Genome> shrink(const Genome& genome, double factor) const = 0;
};

inline std::optional<LatencyLimit> latency_limit_of(const Problem& problem) {
  const auto* convolutional = problem.as<ConvolutionalProblem>();
  return convolutional != nullptr ? convolutional->latency_limit() : std::nullopt;
}

}  // namespace brood
