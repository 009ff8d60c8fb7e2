// Small images of one shape, each of one class, from class folders or IDX files.
#pragma once

#include <memory>

#include "common/shape.hpp"
#include "datasets/fingerprint.hpp"
#include "datasets/images/image.hpp"
#include "datasets/remarks.hpp"
#include "datasets/splits.hpp"

namespace brood::datasets {

class Look;

constexpr int max_small_image_side = 256;

/// In an image's pixels, from its top left corner.
struct Circle {
  double x = 0;
  double y = 0;
  double r = 0;

  bool operator==(const Circle&) const = default;
};

struct LabelledImage {
  std::string name = {};    // Below the data's folder, with its place if a file holds several.
  std::string origin = {};  // See `SplitItem`.
  int label = 0;            // An index into the classes.
  Split split = Split::train;
  std::optional<Circle> circle = {};  // Of a ball, if circles were asked for.
  Image image = {};
  std::shared_ptr<const Look> look = {};  // See `SplitItem`.
};

struct LabelledImages {
  Shape shape = {};
  std::vector<std::string> classes = {};
  std::vector<LabelledImage> images = {};
  bool has_own_splits = false;  // The data names a split, so the splits are not all brood's.
  Remarks remarks = {};
  Fingerprint fingerprint = {};
  ValueRange range = {};  // Set by `read_in_one_range`.
};

struct ImageReading {
  /// Both 0 to take the size from the data.
  int height = 0;
  int width = 0;
  int channels = 0;  // 0 gives 3 if any image has colour, and else 1.
  /// If false, images stay where the data has them, and in `train` if it names no split. No split
  /// then needs any class, as befits data that is only scored.
  bool complete_splits = true;
  std::optional<ValueRange> range = {};  // As `read_image` takes it.
};

/// With no size given, images that share one of at most `largest_side` keep it. Others are scaled
/// to their median size, shrunk if need be to `largest_side` or 64, whichever is less.
LabelledImages read_labelled_images(const fs::path& path, const ImageReading& reading = {},
                                    int largest_side = max_small_image_side);

}  // namespace brood::datasets
