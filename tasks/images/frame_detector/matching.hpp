// Pairs the boxes that were found in a frame with its labelled ones.
#pragma once

#include <algorithm>
#include <optional>

#include "tasks/images/frame_detector/boxes.hpp"

namespace brood::frames {

/// For each found box, the index of its labelled one. The surest must come first. Each in turn
/// takes the free box of its class that it overlaps most, if by at least `least_overlap`.
inline std::vector<std::optional<std::size_t>> match_boxes(const std::vector<Box>& found,
                                                           const std::vector<Box>& labelled,
                                                           double least_overlap) {
  std::vector<std::optional<std::size_t>> matches;
  std::vector<bool> taken(labelled.size());
  for (const Box& box : found) {
    std::optional<std::size_t>& match = matches.emplace_back();
    double best = least_overlap;
    for (std::size_t i = 0; i < labelled.size(); ++i) {
      if (taken[i] || labelled[i].label != box.label || overlap(box, labelled[i]) < best) continue;
      best = overlap(box, labelled[i]);
      match = i;
    }
    if (match) taken[*match] = true;
  }
  return matches;
}

/// The class of the labelled box that a find overlaps most, among those of other classes.
inline std::optional<int> other_class_under(const Box& found, const std::vector<Box>& labelled,
                                            double least_overlap) {
  std::optional<int> label;
  for (const Box& box : labelled) {
    if (box.label == found.label || overlap(found, box) < least_overlap) continue;
    least_overlap = overlap(found, box);
    label = box.label;
  }
  return label;
}

/// Whether a find that matches no labelled box is not held against the model.
inline bool is_excused(const Box& found, const FrameLabels& labels, double least_overlap) {
  const auto lies_on_one = [&](const std::vector<Box>& boxes, const auto& measure) {
    return std::ranges::any_of(boxes, [&](const Box& box) {
      return box.label == found.label && measure(found, box) >= least_overlap;
    });
  };
  return lies_on_one(labels.crowds, share_within) || lies_on_one(labels.difficult, overlap);
}

}  // namespace brood::frames
