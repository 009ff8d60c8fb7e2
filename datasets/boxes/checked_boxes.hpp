// Fits the boxes that labels give to the image as it is on disk.
#pragma once

#include "datasets/boxes/annotations.hpp"
#include "datasets/images/image_file.hpp"

namespace brood::datasets {

/// Labels that state a photo's size before its EXIF turn may have their boxes before or after it.
/// One tool does the same for all, so the boxes that fit only one way decide for their labels file,
/// or for a folder of files with one image each. `files` has one for each image.
void decide_how_turned_images_were_drawn(std::vector<AnnotatedImage>& images,
                                         const std::vector<ImageFile>& files);

/// In the upright image's pixels, inside it, not empty, and each only once. Remarks on all that it
/// changes. Gives nothing if the labels cannot be this image's.
std::optional<std::vector<AnnotatedBox>> checked_boxes(AnnotatedImage labels, const ImageFile& file,
                                                       Remarks& remarks);

}  // namespace brood::datasets
