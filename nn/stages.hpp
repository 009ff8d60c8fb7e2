// A network as the stages that learn, and how much each of their channels matters.
#pragma once

#include <Eigen/Core>
#include <optional>

#include "nn/network.hpp"

namespace brood::nn {

/// A convolution, separable or not, or a dense layer, with its biases and batch norms.
struct Stage {
  const Layer& spatial() const { return depthwise != nullptr ? *depthwise : *linear; }
  int inputs() const { return linear->in.channels; }
  int outputs() const { return linear->out.channels; }
  /// What it does with one input channel, as [output][tap].
  Eigen::MatrixXf filters(const std::vector<float>& weights, int input) const;

  const Layer* depthwise = nullptr;
  const Layer* linear = nullptr;
  std::vector<const Layer*> affines = {};
  long reduction = 1;  // The image's width over that of the stage's input.
  /// Stages whose outputs are added share their channels. Such a group has the index of its first
  /// stage.
  std::size_t group = 0;
  std::optional<std::size_t> group_read = {};  // Empty for a stage that reads the image.
};

/// The stages point into `network`.
std::vector<Stage> stages_of(const Network& network);

/// For each channel of a group, how much of the variance in the next stages comes from it. This is
/// estimated from the weights and the batch norms, so it needs no data.
Eigen::ArrayXf importance_of(std::size_t group, const std::vector<Stage>& stages,
                             const Parameters& parameters);

}  // namespace brood::nn
