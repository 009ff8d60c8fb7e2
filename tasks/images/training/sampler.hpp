// Chooses the examples of each epoch.
#pragma once

#include <span>
#include <vector>

#include "common/random.hpp"

namespace brood::images {

/// Within a class, every example has its turn before any has another.
class BalancedSampler {
 public:
  /// With a `balance` of 0 the classes have their shares of the data, and with 1 equal shares. The
  /// share `mining` of each class is not taken in turn, but drawn by how hard the examples were.
  BalancedSampler(std::span<const int> classes, std::size_t epoch_size, double balance,
                  double mining = 0);

  const std::vector<std::size_t>& next_epoch(Random& random);
  /// `error` is how far off the network has just been, in any unit.
  void note(std::size_t example, float error);

 private:
  struct Class {
    std::vector<std::size_t> examples;
    std::size_t next = 0;
    std::size_t per_epoch = 0;
  };

  /// Gives how many it has added, which is none until errors are known.
  std::size_t add_hard_examples(const Class& one, Random& random);

  std::vector<Class> classes_;
  double mining_;
  std::vector<float> hardness_;  // By example: a running mean of its errors.
  std::vector<std::size_t> epoch_;
};

}  // namespace brood::images
