// Shows people what a detector finds, misses and makes up: on the dashboard, and as pictures.
#pragma once

#include "tasks/images/frame_detector/boxes.hpp"
#include "tasks/images/head.hpp"

namespace brood::frames {

enum class Verdict { found, missed, false_find };

struct JudgedBox {
  Box box;
  Verdict verdict;
  std::optional<int> lies_on = {};  // Of a false find: the class of the object that it is on.
};
using JudgedFrame = std::vector<JudgedBox>;

/// For `Scores::review`. `classes` has an object for each class, to which the counts are added.
Json review_of(Json classes, const std::vector<JudgedFrame>& judged,
               const datasets::ImageSet& frames);

void draw_frames_with_mistakes(const std::vector<JudgedFrame>& judged,
                               const datasets::ImageSet& frames,
                               const std::vector<std::string>& classes,
                               const images::MistakeVisitor& visit);

}  // namespace brood::frames
