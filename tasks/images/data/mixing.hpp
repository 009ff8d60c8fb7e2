// Keeps an earlier study's images among those that a new one trains on.
#pragma once

#include "datasets/shards/image_set.hpp"
#include "tasks/contract/data.hpp"
#include "tasks/images/data/class_names.hpp"

namespace brood::images {

/// Changes a target from the classes of its own data to the `count` classes of the mix.
using Relabel = void (*)(std::vector<float>& target, const Labels& labels, int count);

/// The mix has the classes of both, the earlier ones first. If any are `wanted`, it has only those
/// of the earlier ones, and their order. The summary may list classes of `data` as `unlabelled`.
/// Gives the mixed training split.
datasets::ImageSet mix_shards(Data& data, const DataFiles& earlier, const fs::path& shards,
                              Relabel relabel, const std::vector<std::string>& wanted = {});

}  // namespace brood::images
