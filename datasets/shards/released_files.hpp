// Before version 0.5, studies of `ball_detector` and `digits` kept their pixels in the data file.
#pragma once

#include "common/bundle.hpp"
#include "datasets/shards/image_set.hpp"
#include "datasets/splits.hpp"

namespace brood::datasets {

constexpr BundleKind released_digits_kind{.name = "labelled images", .format = 1};

/// Null for a file of any other kind. The pixels stay in `bytes`, and the targets are as in shards.
std::optional<ImageSet> map_released_file(std::string_view bytes, Split split);

}  // namespace brood::datasets
