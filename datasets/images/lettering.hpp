// A line of text as pixels, in the font DejaVu Sans, which is embedded.
#pragma once

#include <string_view>

#include "datasets/images/image.hpp"

namespace brood::datasets {

/// A gray image of how much ink covers each pixel. `text` is UTF-8, and a character that the font
/// lacks shows as a box. Any thread may call it.
Image lettered(std::string_view text, int height);

}  // namespace brood::datasets
