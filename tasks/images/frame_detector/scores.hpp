// How well found boxes match the labelled ones, by COCO's rules.
#pragma once

#include "tasks/images/frame_detector/boxes.hpp"
#include "tasks/images/head.hpp"

namespace brood::frames {

struct Classes {
  std::vector<std::string> names;
  std::vector<double> weights;
  std::vector<double> thresholds;  // Empty for those that suit the frames that are scored.
};

/// Outputs have, for each frame, the number of its boxes and then those, the surest first.
void append_frame(std::vector<float>& outputs, const std::vector<Box>& found);
/// Takes the first frame's boxes off the outputs.
std::vector<Box> take_frame(std::span<const float>& outputs);

std::unique_ptr<images::Scores> score(Classes classes, const datasets::ImageSet& frames,
                                      std::span<const float> outputs);

}  // namespace brood::frames
