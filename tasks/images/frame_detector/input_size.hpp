// The size of a detector's input: the one that a user asks for, and the most that a limit affords.
#pragma once

#include "common/json.hpp"
#include "common/shape.hpp"
#include "datasets/boxes/frames.hpp"

namespace brood::frames {

/// From the setting `input`. Its channels mean nothing. Throws `SettingError`.
std::optional<Shape> fixed_input(const Json& settings);

/// The most pixels that a useful network within the settings' limits can take.
double most_input_pixels(const Json& settings, int channels);

/// Adds a note on each class whose boxes the model will hardly see.
void remark_on_small_boxes(datasets::LabelledFrames& data, const Json& settings);

}  // namespace brood::frames
