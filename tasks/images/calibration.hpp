// Makes an image model's form in int8 from its training images.
#pragma once

#include "datasets/shards/image_set.hpp"
#include "nn/model.hpp"

namespace brood::images {

/// A search and an export choose the same images, and so get the same integers. The thresholds are
/// still those of the floats.
nn::Model calibrated(nn::Model model, const datasets::ImageSet& train);

}  // namespace brood::images
