// Whole frames with labelled boxes, from any format that docs/data.md lists. Pixels stay on disk.
#pragma once

#include <memory>

#include "datasets/fingerprint.hpp"
#include "datasets/images/image.hpp"
#include "datasets/remarks.hpp"
#include "datasets/splits.hpp"

namespace brood::datasets {

class Look;

/// In the pixels of the upright frame, as `read_image` gives it.
struct Box {
  static Box around(const Area& area, int label) {
    return {.label = label,
            .x = area.left + area.width / 2,
            .y = area.top + area.height / 2,
            .width = area.width,
            .height = area.height};
  }
  Area area() const {
    return {.left = x - width / 2, .top = y - height / 2, .width = width, .height = height};
  }

  int label = 0;  // An index into the classes.
  double x = 0;   // Of the centre.
  double y = 0;
  double width = 0;
  double height = 0;
  bool is_crowd = true;  // Of an ignored box: it may hold many objects, and is no difficult one.
};

struct Frame {
  fs::path file = {};
  std::string name = {};    // Below the data's folder.
  std::string origin = {};  // See `SplitItem`.
  Split split = Split::train;
  int width = 0;
  int height = 0;
  int channels = 3;             // 1 if every pixel is gray.
  std::vector<Box> boxes = {};  // Inside the frame, and not empty. A frame with none is a negative.
  /// COCO's crowds and VOC's difficult boxes, which count neither as found nor as missed.
  std::vector<Box> ignored = {};
  std::optional<ValueRange> values = {};  // Of a file with more than 8 bits.
  std::shared_ptr<const Look> look = {};
  bool is_model_labelled = false;  // No person has checked the boxes, so it is only for training.
  std::string id = {};             // In a COCO file.
};

struct LabelledFrames {
  /// The name of the class that a user means by a name, however it is spelled, or by a number.
  std::optional<std::string> class_meant_by(const std::string& word) const;

  /// A class that the data does not name is called by its number.
  std::vector<std::string> classes = {};
  /// Every class that the files number, even if it has no box.
  std::map<int, std::string> classes_by_number = {};
  std::vector<Frame> frames = {};
  bool has_own_splits = false;  // The data names a split, so the splits are not all brood's.
  Remarks remarks = {};
  Fingerprint fingerprint = {};
};

struct FrameReading {
  /// The names or numbers of the classes to keep, in the order wanted. Empty for all with a box.
  std::vector<std::string> classes = {};
  /// If false, frames stay where the data has them, and in `train` if it names no split.
  bool complete_splits = true;
  /// A name in `classes` that the data lacks is then no error.
  bool skips_unknown_classes = false;
  bool skips_model_labelled = false;  // For scoring.
};

/// Whether one of the formats takes this folder or file for its own.
bool holds_frames(const fs::path& path);
LabelledFrames read_frames(const fs::path& path, const FrameReading& reading = {});

}  // namespace brood::datasets
