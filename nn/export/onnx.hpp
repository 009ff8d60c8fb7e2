// Models as ONNX files.
#pragma once

#include <string>

#include "nn/model.hpp"

namespace brood::nn {

/// Its inputs and outputs are the network's, as floats: an image is [batch, height, width,
/// channels], boxes are [batch, cells, channels], and a flat layer is [batch, channels]. A
/// model with `doubles` has those as its first input and output.
std::string to_onnx(const Model& model);

/// The same, but its input image is [batch, channels, height, width], as its description then says.
std::string to_onnx_channels_first(const Model& model);

}  // namespace brood::nn
