// Labelled frames as a study keeps them, and as `brood evaluate` needs them.
#pragma once

#include "datasets/boxes/frames.hpp"
#include "tasks/images/head.hpp"

namespace brood::frames {

datasets::LabelledFrames read_frames(const Json& settings, const fs::path& path);
Data load_frames(const Json& settings, const fs::path& path, const fs::path& shards);
void mix_frames(const Json& settings, Data& data, const DataFiles& earlier, const fs::path& shards);

/// One for each class, from the setting `class_weights`.
std::vector<double> weights_of(const Json& settings, const std::vector<std::string>& classes);

/// Boxes of classes that the model lacks are left out.
images::NamedSplit read_for_model(const EvaluateRequest& request, Shape input,
                                  const std::vector<std::string>& classes);

}  // namespace brood::frames
