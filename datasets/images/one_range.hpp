// Gives all 16-bit images of a data set one range: a model's, or else that of the training split.
#pragma once

#include <functional>

#include "datasets/boxes/frames.hpp"
#include "datasets/images/labelled_images.hpp"

namespace brood::datasets {

/// Without a range in `reading`, 16-bit images are read twice: the split must be known first.
LabelledImages read_in_one_range(ImageReading reading,
                                 const std::function<LabelledImages(const ImageReading&)>& read);

/// The range to read these frames in. Adds remarks on it.
ValueRange choose_range(LabelledFrames& data, std::optional<ValueRange> given = {});

}  // namespace brood::datasets
