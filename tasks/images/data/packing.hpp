// Packs the splits of an image problem as shards, and their index as a study's data.
#pragma once

#include <functional>

#include "datasets/images/labelled_images.hpp"
#include "datasets/shards/image_set.hpp"
#include "tasks/contract/data.hpp"

namespace brood::images {

/// A split without its pixels, and a function that gives those.
struct UnpackedSplit {
  datasets::ImageSet set;
  std::function<Image(std::size_t)> image_of;
};
Data pack_shards(const std::function<UnpackedSplit(Split)>& split_of, const fs::path& shards);

/// Gives what a model should find in an image. An image with an empty target is left out.
using TargetOf = std::function<std::vector<float>(const datasets::LabelledImage&)>;
inline std::vector<float> label_as_target(const datasets::LabelledImage& image) {
  return {static_cast<float>(image.label)};
}

/// The summary has the `shape`, the `classes` and the `notes`.
Data pack_images(datasets::LabelledImages data, const fs::path& shards,
                 const TargetOf& target_of = label_as_target);

}  // namespace brood::images
