// Patches that show a ball or none: from class folders, TFRecord files, or cut from labelled
// frames.
#pragma once

#include "datasets/images/labelled_images.hpp"

namespace brood::datasets {

/// The labels of the classes `no_ball` and `ball`.
constexpr int no_ball_label = 0;
constexpr int ball_label = 1;

struct PatchReading {
  ImageReading images = {};  // With no size, all patches must have the same.
  bool needs_others = true;  // Patches that show no ball.
  bool needs_circles = false;
  std::vector<std::string> ball_classes = {};  // Empty for the usual names.
};

bool is_record_file(const fs::path& file);

/// The last note counts them, unless the splits are left as they are.
LabelledImages read_patches(const fs::path& path, const PatchReading& reading = {});

/// Whether this is a folder with `ball/` in it, or has TFRecord files.
bool holds_patches(const fs::path& path);

}  // namespace brood::datasets
