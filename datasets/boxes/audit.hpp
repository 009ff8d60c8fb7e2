// What `brood data` shows of labelled frames: counts, sizes, and a contact sheet with their boxes.
#pragma once

#include "datasets/audit.hpp"
#include "datasets/boxes/frames.hpp"

namespace brood::datasets {

Audit audit_of(const LabelledFrames& data);

}  // namespace brood::datasets
