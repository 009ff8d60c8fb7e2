// Labelled patches as a study keeps them, and as each role needs them.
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

/// The label, and then a positioner's outputs if the patch has a circle.
std::vector<float> packed_target(const datasets::LabelledImage& patch);
/// Of patches with packed targets, those that serve the role, with what its model should give.
datasets::ImageSet patches_for(const Json& settings, datasets::ImageSet packed);

datasets::PatchReading reading_for(const Json& settings);
datasets::LabelledImages read_patches_in_one_range(const fs::path& path,
                                                   datasets::PatchReading reading);
Data load_patches(const Json& settings, const fs::path& path, const fs::path& shards);
void mix_patches(const Json& settings, Data& data, const DataFiles& earlier,
                 const fs::path& shards);

}  // namespace brood::ball
