// Reads a folder of patches, as docs/data.md describes it. Every error names its file.
#pragma once

#include <filesystem>

#include "tasks/ball_detector/detector.hpp"
#include "tasks/ball_detector/patches.hpp"

namespace brood::ball {

constexpr int max_patch_side = 256;
/// A file of this name marks a folder whose patches brood rendered.
constexpr std::string_view rendered_marker = "RENDERED.txt";

struct Dataset {
  Patches train;
  Patches validation;
  Patches test;  // May be empty.
  std::vector<std::string> notes;
};

Dataset read_folder(const std::filesystem::path& folder, Role role);

}  // namespace brood::ball
