// What the first genomes are read off: how small and how large a set's boxes get, where they lie,
// and which distortions would turn one of its classes into another.
#pragma once

#include <algorithm>
#include <cmath>

#include "datasets/shards/image_set.hpp"
#include "tasks/images/genome/genome.hpp"

namespace brood::frames {

struct Traits {
  static Traits of(const datasets::ImageSet& train, const datasets::ImageSet& validation);

  /// How many times larger or smaller the first genomes' crops may show things.
  double zoom() const { return std::clamp(std::pow(size_spread, 0.36), 1.1, 1.8); }
  /// For the user, on each distortion that changes classes, and on the band.
  std::vector<std::string> remarks() const;

  /// Nine in ten boxes of each class are no larger than these fractions of the frame.
  double large_width = 0;
  double large_height = 0;
  /// A box's size is the root of its share of the frame. A quarter of one class's boxes are
  /// smaller.
  double small_size = 0;
  /// How many times larger a usual class's large boxes are than its small ones.
  double size_spread = 3;
  images::FrameBand band = {};
  bool mirroring_changes_classes = false;
  bool colour_changes_classes = false;
  bool zoom_changes_classes = false;
  bool light_changes_classes = false;

  NLOHMANN_DEFINE_TYPE_INTRUSIVE_WITH_DEFAULT(Traits, large_width, large_height, small_size,
                                              size_spread, band, mirroring_changes_classes,
                                              colour_changes_classes, zoom_changes_classes,
                                              light_changes_classes)
};

}  // namespace brood::frames
