#include "datasets/images/look.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace brood::datasets {
namespace {

constexpr double look_length = 8192;

template <std::size_t Size>
std::array<std::int16_t, Size> at_look_length(const std::array<double, Size>& values) {
  const double length =
      std::sqrt(std::inner_product(values.begin(), values.end(), values.begin(), 0.0));
  std::array<std::int16_t, Size> result{};
  if (length < 1e-6) return result;
  for (std::size_t i = 0; i < Size; ++i)
    result[i] = static_cast<std::int16_t>(std::lround(values[i] * look_length / length));
  return result;
}

template <std::size_t Size>
double cosine_distance(const std::array<std::int16_t, Size>& first,
                       const std::array<std::int16_t, Size>& second) {
  const std::int16_t* one = first.data();
  const std::int16_t* other = second.data();
  std::int32_t sum = 0;
  for (std::size_t i = 0; i < Size; ++i) sum += one[i] * other[i];
  return std::max(0.0, 1 - sum / (look_length * look_length));
}

/// The pixels of a row or column that make one of `cells`. Never none.
std::pair<std::size_t, std::size_t> pixels_of_cell(std::size_t cell, std::size_t cells,
                                                   std::size_t pixels) {
  const std::size_t first = cell * pixels / cells;
  return {first, std::max(first + 1, (cell + 1) * pixels / cells)};
}

bool is_same_object(const Look::Object& first, const Look::Object& second) {
  const Area& one = first.area;
  const Area& other = second.area;
  const double width =
      std::min(one.left + one.width, other.left + other.width) - std::max(one.left, other.left);
  const double height =
      std::min(one.top + one.height, other.top + other.height) - std::max(one.top, other.top);
  if (first.label != second.label || width <= 0 || height <= 0) return false;
  const double both = width * height;
  return both >= 0.5 * (one.width * one.height + other.width * other.height - both);
}

}  // namespace

Look::Look(const Image& image) {
  const std::size_t channels = image.channels;
  std::array<double, picture_side * picture_side> means{};
  for (std::size_t cell = 0; cell < means.size(); ++cell) {
    const auto [top, bottom] = pixels_of_cell(cell / picture_side, picture_side, image.height);
    const auto [left, right] = pixels_of_cell(cell % picture_side, picture_side, image.width);
    const std::size_t values_in_row = (right - left) * channels;
    std::uint32_t sum = 0;
    for (std::size_t y = top; y < bottom; ++y) {
      const std::uint8_t* row = &image.pixels[(y * image.width + left) * channels];
      for (std::size_t i = 0; i < values_in_row; ++i) sum += row[i];
    }
    means[cell] = sum / static_cast<double>(values_in_row * (bottom - top));
  }
  const double mean = std::reduce(means.begin(), means.end()) / means.size();
  for (double& value : means) value -= mean;
  picture_ = at_look_length(means);
}

void Look::set_objects(std::vector<Object> objects) {
  objects_ = std::move(objects);
  std::array<double, layout_side * layout_side> nearness{};
  for (const auto& [label, area] : objects_) {
    for (std::size_t row = 0; row < layout_side; ++row) {
      for (std::size_t column = 0; column < layout_side; ++column) {
        const double across =
            (area.left + area.width / 2) * layout_side - 0.5 - static_cast<double>(column);
        const double down =
            (area.top + area.height / 2) * layout_side - 0.5 - static_cast<double>(row);
        nearness[row * layout_side + column] += 1 / (1 + across * across + down * down);
      }
    }
  }
  layout_ = at_look_length(nearness);
}

void Look::set_class(int label, double distance) {
  objects_ = {{.label = label, .area = {.width = 1, .height = 1}}};
  alike_within_ = copy_within_ = distance;
}

double Look::picture_distance(const Look& other) const {
  return cosine_distance(picture_, other.picture_);
}

double Look::distance(const Look& other) const {
  constexpr double weight_of_layout = 0.25;
  const bool are_bare = objects_.empty() && other.objects_.empty();
  return picture_distance(other) +
         (are_bare ? 0 : weight_of_layout * cosine_distance(layout_, other.layout_));
}

bool Look::is_like(const Look& other) const {
  return picture_distance(other) < std::min(alike_within_, other.alike_within_);
}

bool Look::is_near_copy_of(const Look& other) const {
  if (picture_distance(other) >= std::min(copy_within_, other.copy_within_)) return false;
  const std::size_t shared = std::ranges::count_if(objects_, [&](const Object& own) {
    return std::ranges::any_of(other.objects_,
                               [&](const Object& its) { return is_same_object(own, its); });
  });
  return 3 * shared >= 2 * std::max(objects_.size(), other.objects_.size());
}

}  // namespace brood::datasets
