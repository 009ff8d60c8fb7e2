// Draws boxes and text on colour images. What falls outside the image is cut off.
#pragma once

#include <array>
#include <string_view>

#include "datasets/images/image.hpp"

namespace brood::datasets {

using Colour = std::array<std::uint8_t, 3>;

/// Bright, and far from the colours of the neighbouring labels.
Colour class_colour(int label);

Image filled_image(int width, int height, Colour colour);
void paste(Image& image, const Image& part, int left, int top);

constexpr int text_height = 13;
/// One line of UTF-8, on a bar of `background`.
void draw_text(Image& image, int left, int top, std::string_view text, Colour background,
               int scale = 1);
/// As many whole characters from the end of `text` as `draw_text` fits into `width` pixels.
std::string_view end_that_fits(std::string_view text, int width);

struct DrawnBox {
  Area area;
  Colour colour;
  std::string caption = {};
};

/// Outlines just outside their areas. Each caption goes where it hides least of the boxes, and
/// never on another caption; where there is no room for all, the first boxes get theirs. Lines and
/// letters grow with the image, and a gray image becomes a colour one.
void draw_boxes(Image& image, const std::vector<DrawnBox>& boxes);

}  // namespace brood::datasets
