// What a limit on RAM means for a frame detector beyond its widths: its input, and its list of
// boxes.
#pragma once

#include "tasks/images/frame_detector/first_genomes.hpp"

namespace brood::frames {

/// Twice the boxes of the fullest frame, as other frames may be fuller and some finds are false.
std::size_t max_boxes_for(const datasets::ImageSet& train);

/// Lowers `most_pixels` until the likeliest hand-made genome fits `max_ram` at its own widths.
/// Narrowing alone would leave a large input with too few channels to learn.
Conditions within_ram(Conditions conditions, const Json& settings, const Json& summary);

}  // namespace brood::frames
