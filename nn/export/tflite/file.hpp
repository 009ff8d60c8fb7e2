// Image models as TFLite files, with only the operators and types that TFLite Micro has.
#pragma once

#include <optional>
#include <string>

#include "nn/model.hpp"

namespace brood::nn::tflite {

/// It takes one image as [1, height, width, channels]: raw 0..255 floats, or in int8 each pixel
/// less 128. It gives floats, shaped as the ONNX file's are.
std::string file_of(const Model& model);

std::optional<std::string> obstacle(const Network& network);

/// A report's lines on its input, and on the memory that TFLite Micro needs for it.
std::string remarks_on(const Model& model);

}  // namespace brood::nn::tflite
