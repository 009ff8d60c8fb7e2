// Reads image models back from the ONNX files that brood writes.
#pragma once

#include <string_view>

#include "nn/model.hpp"

namespace brood::nn {

/// Takes the chains of layers that brood writes for patches and classes, and throws `Error` for any
/// other graph. `name` is for messages.
Model from_onnx(std::string_view bytes, std::string_view name);

/// Also takes a frame detector, without its decoding of boxes. That is enough to train on from.
Model trained_layers_in_onnx(std::string_view bytes, std::string_view name);

}  // namespace brood::nn
