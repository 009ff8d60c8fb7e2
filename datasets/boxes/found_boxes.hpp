// Reads the boxes that another detector has found: the CSV of `brood predict`, COCO's results, or
// YOLO's label files with confidences.
#pragma once

#include <map>
#include <span>

#include "datasets/boxes/frames.hpp"

namespace brood::datasets {

struct FoundBox {
  std::string class_name;
  double score = 0;
  Area area;  // In fractions of the frame.
};

/// One list for each wanted frame.
using FoundBoxes = std::vector<std::vector<FoundBox>>;

/// The frames need only their names, sizes and ids. The first `wanted` get their boxes, and the
/// others keep theirs from being taken for a namesake's. `classes` names the numbers in the files,
/// unless a folder has names of its own. Throws if there are boxes, but none on a wanted frame.
FoundBoxes read_found_boxes(const fs::path& path, std::span<const Frame> frames, std::size_t wanted,
                            const std::map<int, std::string>& classes);

/// Whether a folder has YOLO's label files, with a confidence on each line.
bool holds_found_boxes(const fs::path& folder);

}  // namespace brood::datasets
