// A population of neurons, as SANE and ESP breed it.
#pragma once

#include <span>
#include <vector>

#include "common/random.hpp"

namespace brood::control {

using Weights = std::vector<float>;

/// What a neuron has earned in one generation.
struct Credit {
  std::size_t neuron = 0;
  double fitness = -HUGE_VAL;  // It stays so if all its teams failed.
  std::size_t best_team = 0;
};
using Ranking = std::vector<Credit>;  // The best first.

struct NeuronPool {
  /// Noisy copies of `model`, or random neurons if that is empty.
  static NeuronPool around(const Weights& model, std::size_t count, std::size_t neuron_size,
                           Random& random);

  std::span<const float> neuron(std::size_t index) const {
    return std::span(weights).subspan(index * neuron_size, neuron_size);
  }
  /// Sorts the neurons, and lets the top quarter's children replace the lower half.
  void breed(const Ranking& ranking, bool blends, Random& random);

  std::size_t neuron_size = 0;
  Weights weights = {};
};

}  // namespace brood::control
