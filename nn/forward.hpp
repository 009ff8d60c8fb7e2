// Runs a model without libtorch or ONNX Runtime. It is the reference for the engines and exporters.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "nn/model.hpp"

namespace brood::nn {

/// What a layer gives for a batch: [sample][y][x][channel].
using Values = std::vector<float>;

/// From the values of each input to those of each output, in the order of the network's ports. A
/// model with `int8` runs in integers.
std::vector<Values> forward(const Model& model, const std::vector<Values>& inputs);

/// The same for a model that may have `doubles`, which `forward` leaves to its caller.
std::vector<std::vector<double>> forward_doubles(const Model& model,
                                                 std::vector<std::vector<double>> inputs);

/// Runs only the last layer, which decodes, on the values of the layer before it.
Values decode(const Model& model, const Values& values);

/// From any number of images to the first output.
Values forward(const Model& model, std::span<const std::uint8_t> pixels);

}  // namespace brood::nn
