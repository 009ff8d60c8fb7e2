// What `brood data` shows of labelled frames: counts, sizes, and a contact sheet with their boxes.
#pragma once

#include "datasets/audit.hpp"
#include "datasets/boxes/frames.hpp"

namespace brood::datasets {

Audit audit_of(const LabelledFrames& data);

/// Whether a sample of a folder's images are whole frames from a few cameras. Their folders are
/// then as likely to be recordings as classes.
bool looks_like_recordings(const fs::path& path);

}  // namespace brood::datasets
