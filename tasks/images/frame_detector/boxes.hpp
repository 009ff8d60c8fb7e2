// Labelled and found boxes, and how a network's cells become the latter.
#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "datasets/images/image.hpp"

namespace brood::frames {

/// Its centre and size are fractions of the frame.
struct Box {
  /// In the pixels of a frame of that size.
  Area area_in(double frame_width, double frame_height) const {
    return {.left = (x - width / 2) * frame_width,
            .top = (y - height / 2) * frame_height,
            .width = width * frame_width,
            .height = height * frame_height};
  }

  /// The root of its share of the frame.
  double size() const { return std::sqrt(double{width} * height); }

  int label = 0;
  float x = 0;
  float y = 0;
  float width = 0;
  float height = 0;
  float score = 1;
};

/// From this size on, a box counts as large.
constexpr double large_box_size = 0.12;

/// Their intersection over their union.
double overlap(const Box& first, const Box& second);

/// The share of `box` that lies in `region`.
double share_within(const Box& box, const Box& region);

/// As a model's kept outputs, boxes are lists of numbers.
void append_box(std::vector<float>& numbers, const Box& box);
std::vector<Box> boxes_in(std::span<const float> numbers);
constexpr std::size_t numbers_per_box = 6;

/// What is known of a frame. Finds on the last two kinds of box count neither way.
struct FrameLabels {
  /// In an example's target, a box's kind has the place of its score.
  static FrameLabels in(std::span<const float> target);
  std::vector<float> as_target() const;

  /// For a class that the frame's data never labels, and that may thus be anywhere.
  void leave_open(int label) { crowds.push_back({label, 0.5, 0.5, 1, 1}); }
  bool is_open(int label) const;

  std::vector<Box> boxes = {};
  std::vector<Box> crowds = {};     // Regions with any number of objects, as in COCO.
  std::vector<Box> difficult = {};  // Single objects, as in Pascal VOC.
};

/// A cell has these before its classes' scores.
constexpr int box_channels = 4;

/// Takes a model's outputs for a frame, which have `columns` cells in a row. A box is a cell whose
/// score is the highest of the 3x3 around it, and that overlaps no surer box of its class by more
/// than half. They are clipped to the frame, and the surest come first, up to `max_boxes`.
std::vector<Box> find_boxes(std::span<const float> cells, int columns, int classes,
                            std::size_t max_boxes);

}  // namespace brood::frames
