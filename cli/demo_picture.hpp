// The picture with which a demo ends.
#pragma once

#include <optional>

#include "common/files.hpp"

namespace brood::cli {

/// Draws what a study's best detector finds in newly rendered frames, into the study's folder.
/// Empty for a study of anything but boxes.
std::optional<fs::path> draw_demo_picture(const fs::path& study);

}  // namespace brood::cli
