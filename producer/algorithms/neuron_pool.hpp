// A population of neurons, which are judged by the networks that they take part in.
#pragma once

#include "producer/algorithms/algorithm.hpp"

namespace brood::producer {

using Weights = std::vector<float>;

class NeuronPool {
 public:
  NeuronPool(PopulationId id, std::size_t count, std::size_t neuron_size, Random& random);
  explicit NeuronPool(const Json& saved);
  Json save() const;

  const Weights& weights(std::size_t neuron) const { return neurons_[neuron]; }
  void credit(std::size_t neuron, IndividualId network, double fitness);

  /// Ranks the neurons by their networks' mean or best fitness, and forgets those.
  void rank(bool by_best);
  /// The top quarter's children replace the lower half.
  void breed(bool blends, Random& random);
  /// Every neuron becomes a noisy copy of `model`.
  void burst(const Weights& model, Random& random);

  /// As last ranked. A member has the id of the neuron's best network.
  Population population(const std::string& name) const;

 private:
  struct Credit {
    double sum = 0;
    double count = 0;
    Population::Member best{.fitness = -HUGE_VAL};
  };

  PopulationId id_;
  std::vector<Weights> neurons_;
  std::vector<Credit> credits_;
  std::vector<Population::Member> ranking_;
};

}  // namespace brood::producer
