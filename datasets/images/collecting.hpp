// The steps that all readers of small images share, between listing files and the finished value.
#pragma once

#include <functional>

#include "datasets/images/labelled_images.hpp"

namespace brood::datasets {

/// The folders that hold the class folders: the splits', or else `folder` itself. Remarks on files
/// that lie beside the splits.
std::map<Split, fs::path> class_parents(const fs::path& folder, const ImageReading& reading,
                                        LabelledImages& data);
/// Adds the images below `class_folder`, as yet without pixels. False if there are none.
bool list_class_folder(const fs::path& folder, const fs::path& class_folder, int label, Split split,
                       LabelledImages& data);
/// Gives those that were listed their sizes, and no pixels yet. Leaves out damaged ones.
void measure_listed_images(const fs::path& folder, LabelledImages& data);
/// Reads the pixels of those that were listed, and lets `adapt` change each. Leaves out damaged
/// ones.
void read_listed_images(const fs::path& folder, LabelledImages& data,
                        std::optional<ValueRange> range,
                        const std::function<void(LabelledImage&)>& adapt);

/// To the size and channels that are asked for, if any. A circle is scaled along.
void conform(LabelledImage& labelled, const ImageReading& reading);

/// Once all have one size: gives them one number of channels, sets the shape, and splits them.
/// `compare_pixels` looks for copies of one picture.
void finish(LabelledImages& data, const ImageReading& reading, bool compare_pixels = true);

/// Such as `32x32 gray`.
std::string describe(Shape shape);

}  // namespace brood::datasets
