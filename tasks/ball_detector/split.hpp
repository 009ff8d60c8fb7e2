// Splits patches repeatably. Neighbouring frames are near copies, so they stay in one split.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace brood::ball {

enum class Split { train, validation, test };

struct PatchFile {
  std::filesystem::path path;
  std::filesystem::path below_class;  // The path below `ball/` or `no_ball/`.
  bool ball = false;
  Split split = Split::train;
};

/// Moves some of `files` to validation and, if asked, to test. Gives a sentence on how.
std::string split_files(const std::vector<PatchFile*>& files, bool with_test);

}  // namespace brood::ball
