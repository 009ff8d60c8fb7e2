// Runs an exported model on image files.
#pragma once

#include <filesystem>
#include <iosfwd>

#include "tasks/nn/onnx.hpp"

namespace brood::ball {

/// Writes CSV. An image that it cannot use gets a warning, and an error follows the last row.
void predict_files(const nn::OnnxModel& model, const std::vector<std::filesystem::path>& paths,
                   bool resize, std::ostream& out);

}  // namespace brood::ball
