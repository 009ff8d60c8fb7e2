// The weights that one or more replicas train together. Each replica runs a round on samples of its
// own, and their changes are merged, as in local SGD, with the outer Nesterov momentum of DiLoCo
// (Douillard and others, 2023).
#pragma once

#include <span>

#include "nn/rounds/checkpoint.hpp"

namespace brood::nn {

class SharedWeights {
 public:
  explicit SharedWeights(const Parameters& first);
  static SharedWeights unpack(std::string_view bytes);
  std::string pack() const;

  /// Where the next round starts.
  const Checkpoint& checkpoint() const { return checkpoint_; }
  /// The mean of the latest rounds' weights. While the learning rate is high, the mean makes a far
  /// better model than the checkpoint. Its batch norms need their statistics measured anew.
  const Parameters& average() const { return average_; }

  /// Whether a round's change is one of this network.
  bool fits(const Checkpoint& change) const;
  /// Each change counts by its steps. `rate` is the share of the learning rate at the round's end.
  void merge(std::span<const Checkpoint> changes, double rate);

 private:
  Checkpoint checkpoint_;
  std::vector<float> velocity_;  // Of the outer momentum.
  Parameters average_;
  std::int64_t merges_ = 0;
};

}  // namespace brood::nn
