// `brood label`: chooses the frames that are most worth a person's time, and proposes their boxes.
#pragma once

#include "datasets/images/look.hpp"
#include "tasks/contract/model_use.hpp"

namespace brood::frames {

/// A frame that may be chosen.
struct FrameToLabel {
  datasets::Look look;  // With the boxes that the model finds.
  double doubt = 0;     // From 0 to 1.
};

/// The sorted indices of up to `count` frames that are doubtful, and unlike each other and the
/// `known`. A tenth are frames in which the model finds nothing, as those hide the objects that it
/// misses.
std::vector<std::size_t> choose_frames(const std::vector<FrameToLabel>& frames,
                                       const std::vector<datasets::Look>& known, std::size_t count);

/// Prints a CSV row for each frame that it has written.
void propose_labels(const RunnableModel& model, const LabelRequest& request, std::ostream& out);

}  // namespace brood::frames
