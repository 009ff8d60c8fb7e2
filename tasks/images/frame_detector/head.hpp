// The head of a model that finds boxes in whole frames.
#pragma once

#include "tasks/images/frame_detector/scores.hpp"

namespace brood::frames {

constexpr const char* problem_name = "frame_detector";

/// The description has `classes`, and may have `class_weights`, `thresholds`, and one `threshold`
/// in their place.
std::unique_ptr<images::Head> make_head(const Json& description);
images::ImageKind image_kind();

Classes classes_in(const Json& description);
/// All boxes of a model with so many classes, whatever their scores. The surest come first.
std::vector<Box> find_in(Image frame, const RunnableModel& model, int classes);

}  // namespace brood::frames
