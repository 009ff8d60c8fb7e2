#include "tasks/images/frame_detector/boxes.hpp"

#include <algorithm>

namespace brood::frames {
namespace {

constexpr double most_overlap = 0.5;

double shared_length(double centre, double length, double other_centre, double other_length) {
  return std::max(0.0, std::min(centre + length / 2, other_centre + other_length / 2) -
                           std::max(centre - length / 2, other_centre - other_length / 2));
}

double shared_area(const Box& first, const Box& second) {
  return shared_length(first.x, first.width, second.x, second.width) *
         shared_length(first.y, first.height, second.y, second.height);
}

void clip(float& centre, float& length) {
  const float low = std::clamp(centre - length / 2, 0.0F, 1.0F);
  const float high = std::clamp(centre + length / 2, 0.0F, 1.0F);
  centre = (low + high) / 2;
  length = high - low;
}

std::vector<Box> peaks_in(std::span<const float> cells, int columns, int classes) {
  const std::size_t channels = box_channels + classes;
  const int rows = static_cast<int>(cells.size() / channels) / columns;
  const auto cell = [&](int row, int column) {
    return &cells[(row * columns + column) * channels];
  };
  const auto is_peak = [&](int row, int column, int channel) {
    const float own = cell(row, column)[channel];
    for (int y = std::max(row - 1, 0); y <= std::min(row + 1, rows - 1); ++y) {
      for (int x = std::max(column - 1, 0); x <= std::min(column + 1, columns - 1); ++x) {
        if (cell(y, x)[channel] > own) return false;
      }
    }
    return own > 0;
  };
  std::vector<Box> peaks;
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) {
      const float* const values = cell(row, column);
      for (int label = 0; label < classes; ++label) {
        if (!is_peak(row, column, box_channels + label)) continue;
        peaks.push_back(
            {label, values[0], values[1], values[2], values[3], values[box_channels + label]});
      }
    }
  }
  return peaks;
}

}  // namespace

double share_within(const Box& box, const Box& region) {
  const double both = shared_area(box, region);
  return both <= 0 ? 0 : both / (double{box.width} * box.height);
}

double overlap(const Box& first, const Box& second) {
  const double both = shared_area(first, second);
  if (both <= 0) return 0;
  return both / (double{first.width} * first.height + double{second.width} * second.height - both);
}

void append_box(std::vector<float>& numbers, const Box& box) {
  numbers.insert(numbers.end(),
                 {static_cast<float>(box.label), box.x, box.y, box.width, box.height, box.score});
}

std::vector<Box> boxes_in(std::span<const float> numbers) {
  std::vector<Box> boxes;
  for (; numbers.size() >= numbers_per_box; numbers = numbers.subspan(numbers_per_box)) {
    boxes.push_back(
        {static_cast<int>(numbers[0]), numbers[1], numbers[2], numbers[3], numbers[4], numbers[5]});
  }
  return boxes;
}

FrameLabels FrameLabels::in(std::span<const float> target) {
  FrameLabels labels;
  for (const Box& box : boxes_in(target))
    (box.score > 0    ? labels.boxes
     : box.score == 0 ? labels.crowds
                      : labels.difficult)
        .push_back(box);
  return labels;
}

std::vector<float> FrameLabels::as_target() const {
  std::vector<float> target;
  for (float kind = 1; const auto* some : {&boxes, &crowds, &difficult}) {
    for (const Box& box : *some)
      append_box(target, {box.label, box.x, box.y, box.width, box.height, kind});
    --kind;
  }
  return target;
}

bool FrameLabels::is_open(int label) const {
  const auto covers_frame = [&](const Box& box) {
    return box.label == label && box.width >= 1 && box.height >= 1;
  };
  return std::ranges::any_of(crowds, covers_frame) &&
         std::ranges::count(boxes, label, &Box::label) == 0;
}

std::vector<Box> find_boxes(std::span<const float> cells, int columns, int classes,
                            std::size_t max_boxes) {
  std::vector<Box> peaks = peaks_in(cells, columns, classes);
  std::ranges::stable_sort(peaks, std::greater(), &Box::score);
  std::vector<Box> found;
  for (Box& box : peaks) {
    clip(box.x, box.width);
    clip(box.y, box.height);
    const auto hides_it = [&](const Box& surer) {
      return surer.label == box.label && overlap(surer, box) > most_overlap;
    };
    if (box.width > 0 && box.height > 0 && std::ranges::none_of(found, hides_it))
      found.push_back(box);
    if (found.size() == max_boxes) break;
  }
  return found;
}

}  // namespace brood::frames
