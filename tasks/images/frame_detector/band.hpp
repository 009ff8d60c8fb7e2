// Finds the rows of a set's frames that hold its boxes. The other rows, such as those of a ceiling,
// need no MACs.
#pragma once

#include "datasets/shards/image_set.hpp"
#include "tasks/images/genome/genome.hpp"

namespace brood::frames {

/// The whole frame, unless many frames show that a fifth of the rows hold next to no box of any
/// class.
images::FrameBand band_of_boxes(const datasets::ImageSet& train,
                                const datasets::ImageSet& validation);

}  // namespace brood::frames
