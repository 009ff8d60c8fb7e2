// A detector's figures as people first want them: by class in counts and pixels, and by recording.
#pragma once

#include "tasks/images/frame_detector/review.hpp"

namespace brood::frames {

struct ClassFigure {
  std::string name;
  std::optional<double> ap50;  // Empty for a class with no box.
};

/// These three are what `images::Scores` has under their names.
std::string class_table(std::string_view split, const std::vector<ClassFigure>& classes,
                        const std::vector<JudgedFrame>& judged, Shape frame);
std::string weakest_class(const std::vector<ClassFigure>& classes);
/// A recording is a folder. In one folder, it is the frames whose names differ only in their last
/// number, as `hall_17.png` and `hall_80.png` do.
std::map<std::string, images::Selection> recordings_of(const datasets::ImageSet& frames);

}  // namespace brood::frames
