// What YOLO data says of its classes and splits: in Ultralytics' YAML file, Darknet's `.data` file,
// or plain files of names and of images.
#pragma once

#include "datasets/boxes/annotations.hpp"

namespace brood::datasets {

struct YoloConfig {
  std::string file = {};  // For messages. Empty if there is none.
  fs::path folder = {};   // In which it lies, from the source's folder.
  fs::path root = {};     // Its `path`, at which its other paths start.
  /// Images, folders of images, or files that list them, as they are written.
  std::map<Split, std::vector<std::string>> splits = {};
  std::map<int, std::string> names = {};
  bool has_keypoints = false;
};

YoloConfig read_yolo_config(const Source& source);

/// Whether it names classes or lists images, rather than holding an image's labels.
bool is_yolo_side_file(const std::string& file);

}  // namespace brood::datasets
