// A model in 8-bit integers, by TFLite's specification: weights have a scale for each output
// channel, and activations have one grid for each tensor.
#pragma once

#include <array>
#include <span>

#include "nn/steps.hpp"

namespace brood::nn {

/// A level from 0 to 255 stands for `scale * (level - zero)`. TFLite's int8 is the level less 128.
struct Grid {
  float scale = 1;
  int zero = 0;
};

constexpr int top_level = 255;
constexpr int top_weight = 127;

/// A linear step or a sum first adds whole numbers: its bias, and each weight times its input's
/// level above the input's zero. That total is multiplied in floats by the channel's multiplier,
/// and rounded with ties to even. XNNPACK and ONNX Runtime do the same. The grid of a clip ends
/// where the clip does, so saturation is all that ReLU takes.
struct IntegerStep {
  Grid grid = {};
  /// Of a linear step. Its weights and biases are whole numbers.
  Block block = {};
  std::vector<float> weight_scales = {};
  std::vector<float> multipliers = {};  // A sum has one for all channels, which is a power of two.
  std::array<int, 2> sum_weights = {};
  std::vector<std::uint8_t> table = {};  // Of an activation: the level that each level becomes.
};

struct IntegerModel {
  /// From any number of images, as raw 0..255 values, to the model's output. It is the reference
  /// for the exporters.
  std::vector<float> run(std::span<const float> pixels) const;

  Steps steps;
  std::vector<IntegerStep> integers = {};  // For each step.
  /// What the levels of the output's step stand for, by channel. Scores and sizes of boxes would
  /// otherwise share one coarse grid.
  std::vector<Grid> output_grids = {};
};

}  // namespace brood::nn
