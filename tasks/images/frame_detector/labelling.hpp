// `brood label`: chooses the frames that are most worth a person's time, and proposes their boxes.
#pragma once

#include "tasks/contract/model_use.hpp"

namespace brood::frames {

/// Prints a CSV row for each frame that it has written.
void propose_labels(const RunnableModel& model, const LabelRequest& request, std::ostream& out);

}  // namespace brood::frames
