// Frames without labels in a study, and the labels that a teacher's boxes give them.
#pragma once

#include "tasks/contract/data.hpp"
#include "tasks/images/frame_detector/boxes.hpp"

namespace brood::frames {

/// For `UnlabelledData`. `path` is a video, or a folder of videos and images. A folder that also
/// has another detector's boxes, as YOLO's files with confidences, needs no other teacher.
void add_unlabelled_frames(Data& data, const fs::path& path, const fs::path& shards);

/// A box at its class's threshold is taught. A doubtful one below that counts neither way.
FrameLabels taught_labels(const std::vector<Box>& found, const std::vector<double>& thresholds);

}  // namespace brood::frames
