// Runs an exported model: on a user's images, or on a split to score it.
#pragma once

#include <ostream>

#include "tasks/ball_detector/scores.hpp"
#include "tasks/nn/onnx.hpp"

namespace brood::ball {

/// Writes a CSV row for each image in `paths`, which may be folders. An image that cannot be used
/// is logged and left out, and then this throws at the end.
void predict_files(const nn::OnnxModel& model, const std::vector<std::filesystem::path>& paths,
                   std::ostream& out);

Scores score_model(const nn::OnnxModel& model, Role role, const Patches& patches);

}  // namespace brood::ball
