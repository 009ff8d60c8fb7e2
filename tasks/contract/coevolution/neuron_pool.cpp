#include "tasks/contract/coevolution/neuron_pool.hpp"

#include <algorithm>

#include "tasks/contract/coevolution/wiring.hpp"

namespace brood::control {
namespace {

constexpr double largest_blend = 100;
constexpr double neuron_mutation_chance = 0.4;

void cross_at_one_point(std::span<float> first, std::span<float> second, Random& random) {
  const auto cut = static_cast<std::ptrdiff_t>(random.below(first.size()));
  std::swap_ranges(first.begin() + cut, first.end(), second.begin() + cut);
}

/// Eshelman and Schaffer's BLX-0.5: each weight lies between its parents', or a little beyond.
void blend_weights(std::span<float> first, std::span<float> second, Random& random) {
  for (std::size_t i = 0; i < first.size(); ++i) {
    const double from = first[i];
    const double gap = second[i] - from;
    // Where fitness does not hold it back, blending spreads a weight without end.
    for (float* weight : {&first[i], &second[i]})
      *weight = static_cast<float>(
          std::clamp(from + gap * random.uniform(-0.5, 1.5), -largest_blend, largest_blend));
  }
}

}  // namespace

NeuronPool NeuronPool::around(const Weights& model, std::size_t count, std::size_t neuron_size,
                              Random& random) {
  NeuronPool pool{.neuron_size = neuron_size, .weights = Weights(count * neuron_size)};
  for (std::size_t i = 0; i < pool.weights.size(); ++i) {
    pool.weights[i] =
        static_cast<float>(model.empty() ? random.uniform(-1, 1) * first_weight_range
                                         : model.at(i % neuron_size) + weight_noise(random));
  }
  return pool;
}

void NeuronPool::breed(const Ranking& ranking, bool blends, Random& random) {
  Weights next(weights.size());
  const auto put = [&](std::size_t rank, std::size_t place) {
    const std::span copy = std::span(next).subspan(place * neuron_size, neuron_size);
    std::ranges::copy(neuron(ranking[rank].neuron), copy.begin());
    return copy;
  };
  const std::size_t parents = ranking.size() / 4;
  std::size_t place = ranking.size();
  for (std::size_t parent = 0; parent < parents; ++parent) {
    // Each mates with a better one; the best, with any of them.
    const std::size_t mate = random.below(parent == 0 ? parents : parent);
    const std::span first = put(parent, --place);
    const std::span second = put(mate, --place);
    (blends ? blend_weights : cross_at_one_point)(first, second, random);
    for (const std::span child : {first, second}) {
      if (!random.chance(neuron_mutation_chance)) continue;
      float& weight = child[random.below(neuron_size)];
      weight += static_cast<float>(weight_noise(random));
    }
  }
  for (std::size_t rank = 0; rank < place; ++rank) put(rank, rank);
  weights = std::move(next);
}

}  // namespace brood::control
