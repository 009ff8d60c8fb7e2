// The family of problems whose evaluation trains a model.
#pragma once

#include "tasks/contract/problem.hpp"
#include "tasks/contract/reporter.hpp"

namespace brood {

/// What the two sides of a `Tradeoff` are called.
struct TradeoffNames {
  std::string quality;
  std::string cost;
  NLOHMANN_DEFINE_TYPE_INTRUSIVE(TradeoffNames, quality, cost)
};

/// A training is expensive, so candidates travel one to a task, and no genome is trained twice.
/// Outcomes have a `Tradeoff`, and a study keeps the models of the best.
class TrainedProblem : public Problem {
 public:
  /// The cores that one training needs.
  virtual int cores() const { return 1; }
  /// The same network with a training `factor` times as long, if a longer one is likely to pay.
  virtual std::optional<Genome> prolong(const Genome& genome, double factor) const = 0;

  /// Each layer has `name`, `details`, `shape`, `macs` and `weights`.
  virtual Json layers(const Genome& genome) const = 0;
  virtual TradeoffNames tradeoff_names() const = 0;
  /// What a model takes and gives.
  virtual std::string legend(const nn::Model& model) const = 0;

  virtual std::unique_ptr<Reporter> reporter(const DataFiles& data) const = 0;
  virtual std::unique_ptr<Reviewer> reviewer(const DataFiles& data) const = 0;
};

/// An empty list for a problem that trains no models.
inline Json layers_of(const Problem& problem, const Genome& genome) {
  const auto* trained = problem.as<TrainedProblem>();
  return trained != nullptr ? trained->layers(genome) : Json::array();
}

inline std::optional<TradeoffNames> tradeoff_names_of(const Problem& problem) {
  const auto* trained = problem.as<TrainedProblem>();
  return trained != nullptr ? std::optional(trained->tradeoff_names()) : std::nullopt;
}

}  // namespace brood
