// Muon, of Jordan and others (2024): a layer's matrix moves along its momentum with all singular
// values made about equal, so that rare directions are learned as fast as common ones.
#pragma once

#include <span>
#include <vector>

#include "nn/network.hpp"

namespace brood::nn {

/// Replaces a matrix with one of the same singular vectors, and singular values near 1.
void orthogonalise(std::span<float> matrix, int rows);

/// For the convolutions and dense layers but the last. Other weights are left to Adam.
class Muon {
 public:
  explicit Muon(const Network& network);

  /// Zeroes the gradients that it has used.
  void step(std::span<float> weights, std::span<float> gradients, double rate);
  /// For a checkpoint to read and to set.
  std::vector<std::span<float>> moments();

 private:
  struct Matrix {
    std::size_t first_weight;
    int rows;
    std::vector<float> momentum;
  };
  std::vector<Matrix> matrices_;
};

}  // namespace brood::nn
