// Labelled patches, and the one file in which a study has them. Other programs read that file, so
// it keeps its format; a slot maps it like a shard.
#pragma once

#include "datasets/patches/patches.hpp"
#include "datasets/shards/image_set.hpp"
#include "tasks/contract/data.hpp"

namespace brood::ball {

using datasets::Circle;

enum class Role { classifier, preclassifier, positioner };
/// Takes settings or a model's description.
Role role_in(const Json& json);
inline int outputs_of(Role role) { return role == Role::positioner ? 3 : 1; }

/// Between pixels and a positioner's outputs.
Circle circle_from(std::span<const float> outputs, Shape shape);
std::array<float, 3> outputs_for(const Circle& circle, Shape shape);

/// What a model of that role should give for a patch. Empty if the patch is of no use to it.
std::vector<float> target_of(const datasets::LabelledImage& patch, Shape shape, Role role);

datasets::PatchReading reading_for(const Json& settings);
Data load_patches(const Json& settings, const fs::path& path, const fs::path& shards);
void mix_patches(const Json& settings, Data& data, const DataFiles& earlier,
                 const fs::path& shards);
datasets::ImageSet map_patches(const Json& settings, const fs::path& file, const fs::path& shards,
                               Split split);

}  // namespace brood::ball
