#include "datasets/images/drawing.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "datasets/images/lettering.hpp"

namespace brood::datasets {
namespace {

struct Rectangle {
  int right() const { return left + width; }
  int bottom() const { return top + height; }
  double size() const { return 1.0 * width * height; }
  double shared_with(const Rectangle& other) const {
    return 1.0 * std::max(0, std::min(right(), other.right()) - std::max(left, other.left)) *
           std::max(0, std::min(bottom(), other.bottom()) - std::max(top, other.top));
  }

  int left;
  int top;
  int width;
  int height;
};

void fill_rectangle(Image& image, int left, int top, int width, int height, Colour colour) {
  for (int y = std::max(top, 0); y < std::min(top + height, image.height); ++y) {
    for (int x = std::max(left, 0); x < std::min(left + width, image.width); ++x)
      std::ranges::copy(colour, &image.pixels[3 * (static_cast<std::size_t>(y) * image.width + x)]);
  }
}

void draw_lettering(Image& image, const Image& letters, int left, int top, Colour background) {
  const bool is_bright = 3 * background[0] + 6 * background[1] + background[2] > 1200;
  const int ink = is_bright ? 0 : 255;
  auto cover = letters.pixels.begin();
  for (int y = 0; y < letters.height; ++y) {
    for (int x = 0; x < letters.width; ++x, ++cover) {
      Colour colour = background;
      for (std::uint8_t& level : colour) level += (ink - level) * *cover / 255;
      fill_rectangle(image, left + x, top + y, 1, 1, colour);
    }
  }
}

/// Gives the outline's outer edges.
Rectangle draw_outline(Image& image, const DrawnBox& box, int line) {
  // An edge on or beyond the image's is drawn just inside, so that it shows.
  const auto inside = [&](double place, int size) {
    return static_cast<int>(std::fmax(line, std::fmin(std::round(place), size - line)));
  };
  const int left = inside(box.area.left, image.width) - line;
  const int top = inside(box.area.top, image.height) - line;
  const int right = inside(box.area.left + box.area.width, image.width);
  const int bottom = inside(box.area.top + box.area.height, image.height);
  for (const int y : {top, bottom})
    fill_rectangle(image, left, y, right + line - left, line, box.colour);
  for (const int x : {left, right}) fill_rectangle(image, x, top, line, bottom - top, box.colour);
  return {left, top, std::max(1, right + line - left), std::max(1, bottom + line - top)};
}

/// Around the box, then just inside it, and then a line further off.
std::vector<Rectangle> places_for(const Image& letters, const Rectangle& box, const Image& image) {
  const int width = letters.width;
  const int height = letters.height;
  std::vector<Rectangle> places;
  const auto add = [&](int left, int top) {
    places.push_back({std::max(0, std::min(left, image.width - width)),
                      std::max(0, std::min(top, image.height - height)), width, height});
  };
  const auto add_rows = [&](int upper, int lower) {
    for (const int top : {upper, lower}) {
      for (const int left : {box.left, box.right() - width}) add(left, top);
    }
  };
  add_rows(box.top - height, box.bottom());
  for (const int left : {box.right(), box.left - width}) add(left, box.top);
  add_rows(box.top, box.bottom() - height);
  add_rows(box.top - 2 * height, box.bottom() + height);
  return places;
}

/// Empty if each of the places touches a caption.
std::optional<Rectangle> best_place(std::vector<Rectangle> places,
                                    const std::vector<Rectangle>& boxes,
                                    const std::vector<Rectangle>& captions) {
  std::erase_if(places, [&](const Rectangle& place) {
    return std::ranges::any_of(
        captions, [&](const Rectangle& other) { return place.shared_with(other) > 0; });
  });
  if (places.empty()) return std::nullopt;
  // A small share of a large box does not count, so that captions stay close to their own boxes.
  const auto twentieths_hidden = [&](const Rectangle& place) {
    double sum = 0;
    for (const Rectangle& box : boxes) sum += std::floor(20 * place.shared_with(box) / box.size());
    return sum;
  };
  return std::ranges::min(places, {}, twentieths_hidden);
}

}  // namespace

Colour class_colour(int label) {
  constexpr std::array<Colour, 10> colours{{{255, 177, 59},
                                            {80, 200, 255},
                                            {255, 105, 200},
                                            {250, 250, 90},
                                            {170, 140, 255},
                                            {255, 90, 80},
                                            {110, 255, 190},
                                            {240, 240, 240},
                                            {190, 150, 110},
                                            {160, 220, 60}}};
  return colours.at(label % colours.size());
}

Image filled_image(int width, int height, Colour colour) {
  Image image{.height = height,
              .width = width,
              .channels = 3,
              .pixels = std::vector<std::uint8_t>(3UL * width * height)};
  fill_rectangle(image, 0, 0, width, height, colour);
  return image;
}

void paste(Image& image, const Image& part, int left, int top) {
  image = with_channels(std::move(image), 3);
  const Image colour = with_channels(part, 3);
  const std::uint8_t* pixel = colour.pixels.data();
  for (int y = 0; y < part.height; ++y) {
    for (int x = 0; x < part.width; ++x, pixel += 3)
      fill_rectangle(image, left + x, top + y, 1, 1, {pixel[0], pixel[1], pixel[2]});
  }
}

void draw_text(Image& image, int left, int top, std::string_view text, Colour background,
               int scale) {
  image = with_channels(std::move(image), 3);
  draw_lettering(image, lettered(text, text_height * scale), left, top, background);
}

std::string_view end_that_fits(std::string_view text, int width) {
  const auto is_within_character = [](char byte) { return (byte & 0xC0) == 0x80; };
  while (!text.empty() &&
         (is_within_character(text.front()) || lettered(text, text_height).width > width))
    text.remove_prefix(1);
  return text;
}

void draw_boxes(Image& image, const std::vector<DrawnBox>& boxes) {
  image = with_channels(std::move(image), 3);
  const int side = std::max(image.width, image.height);
  std::vector<Rectangle> outlines;
  outlines.reserve(boxes.size());
  for (const DrawnBox& box : boxes) outlines.push_back(draw_outline(image, box, 1 + side / 500));

  std::vector<Rectangle> captions;
  for (std::size_t i = 0; i < boxes.size(); ++i) {
    if (boxes[i].caption.empty()) continue;
    const Image letters = lettered(boxes[i].caption, std::max(text_height, side / 45));
    const auto place = best_place(places_for(letters, outlines[i], image), outlines, captions);
    if (!place) continue;
    draw_lettering(image, letters, place->left, place->top, boxes[i].colour);
    captions.push_back(*place);
  }
}

}  // namespace brood::datasets
