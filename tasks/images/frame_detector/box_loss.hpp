// How far a cell's box is from its label: 1 less their generalised intersection over union (GIoU),
// after Rezatofighi and others (2019).
#pragma once

#include <array>

#include "tasks/images/frame_detector/boxes.hpp"

namespace brood::frames {

/// A centre, and the logarithms of a width and a height.
using BoxOutputs = std::array<float, box_channels>;

struct BoxLoss {
  float loss = 0;  // From 0 to 2.
  BoxOutputs gradient = {};
};

/// The label has the same origin and unit as the outputs.
BoxLoss overlap_loss(const BoxOutputs& outputs, const Box& label);

}  // namespace brood::frames
