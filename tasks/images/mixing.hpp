// Keeps an earlier study's images among those that a new one trains on.
#pragma once

#include <optional>

#include "datasets/shards/image_set.hpp"
#include "tasks/contract/data.hpp"

namespace brood::images {

/// For each of an earlier study's classes, its index among the new one's.
using Labels = std::vector<std::optional<int>>;
/// Changes a target to the new classes. False if its image is then of no use.
using Relabel = bool (*)(std::vector<float>& target, const Labels& labels);

/// In the size, the colours and the classes of `own`. Without `relabel`, targets stay as they are.
datasets::ImageSet adapted(datasets::ImageSet earlier, const datasets::ImageSet& own,
                           Relabel relabel = nullptr);

/// The new images are repeated, so that few of them are not lost among many earlier ones.
datasets::ImageSet mixed(datasets::ImageSet own, const datasets::ImageSet& earlier, Json& notes);

/// A `MixData` for a problem that packs a `datasets::ShardIndex`.
void mix_shards(Data& data, const DataFiles& earlier, const std::filesystem::path& shards,
                Relabel relabel);

}  // namespace brood::images
