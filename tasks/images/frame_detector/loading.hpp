// Labelled frames as a study keeps them, and as `brood evaluate` needs them.
#pragma once

#include "datasets/boxes/frames.hpp"
#include "tasks/images/head.hpp"

namespace brood::frames {

/// The settings may name classes that only an earlier study's frames have, so `require_classes` and
/// `weights_of` check the names later.
Data load_frames(const Json& settings, const fs::path& path, const fs::path& shards);
void mix_frames(const Json& settings, Data& data, const DataFiles& earlier, const fs::path& shards);

void require_classes(const Json& settings, const std::vector<std::string>& classes);
/// One for each class, from the setting `class_weights`.
std::vector<double> weights_of(const Json& settings, const std::vector<std::string>& classes);

/// Without the frames that are model-labelled.
datasets::LabelledFrames read_for_scoring(const EvaluateRequest& request);
/// The split that the request means, for a model of these `classes`. Other boxes are left out.
images::NamedSplit packed_for_scoring(const datasets::LabelledFrames& all,
                                      const EvaluateRequest& request, Shape input, ValueRange range,
                                      const std::vector<std::string>& classes);
/// For frames that no model reads: large enough for pictures of mistakes.
Shape shape_for_pictures(const datasets::LabelledFrames& all);

}  // namespace brood::frames
