// The boxes of another program's detector, scored by the same rules as brood's own.
#pragma once

#include "datasets/boxes/found_boxes.hpp"
#include "tasks/images/frame_detector/boxes.hpp"
#include "tasks/images/scoring/commands.hpp"

namespace brood::frames {

/// Numbers classes from 0.
std::map<int, std::string> in_order(const std::vector<std::string>& classes);

/// Each frame's boxes, the surest first. Those of other classes get a warning that names `path`.
std::vector<std::vector<Box>> in_classes(const datasets::FoundBoxes& found,
                                         const std::vector<std::string>& classes,
                                         const fs::path& path);

/// For any model, with or without `stored_boxes`.
images::ModelOnData detector_on_data(const RunnableModel& model, const EvaluateRequest& request);

}  // namespace brood::frames
