// One rank's groups of neurons (Remis, Deshpande, Li and Wu, annCharm++). A group has the weights
// into its neurons. It sends their activations forward, and receives their errors back.
#pragma once

#include <memory>

#include "nn/training/optimizer.hpp"
#include "nn/training/ranks/layout.hpp"
#include "nn/training/ranks/ranks.hpp"

namespace brood::nn::ranks {

/// Every rank makes the same calls with the same images, which are [image][pixel].
class Partition {
 public:
  /// A neuron's weights and AdamW's two averages. Each has a row for the neuron, with its bias
  /// last.
  enum Table { weights, means, squares };

  /// A neuron's first weights depend on the seed and its place alone.
  Partition(const Widths& widths, int grain, std::uint64_t seed, Ranks& ranks);
  ~Partition();

  /// Gives the mean cross-entropy.
  float learn(std::span<const std::uint8_t> pixels, std::span<const std::uint8_t> labels,
              const Update& update);
  /// Probabilities as [image][class].
  std::vector<float> predict(std::span<const std::uint8_t> pixels);

  Neurons share_of(std::size_t layer) const;
  /// The rows of this rank's neurons.
  std::span<float> table(std::size_t layer, Table which);

 private:
  struct Layer;

  void forward(std::span<const std::uint8_t> pixels);
  void forward_through(std::size_t index);
  void send_errors(std::size_t index);
  void gather_errors(std::size_t index);
  void adjust(std::size_t index, const Update& update);

  Ranks& ranks_;
  std::vector<int> others_;
  std::vector<Layer> layers_;  // The first is the input, which every rank has whole.
  Transfers sent_;
};

}  // namespace brood::nn::ranks
