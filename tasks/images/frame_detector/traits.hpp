// What the first genomes are read off: how large a set's boxes get, and which distortions would
// turn one of its classes into another.
#pragma once

#include "datasets/shards/image_set.hpp"

namespace brood::frames {

struct Traits {
  static Traits of(const datasets::ImageSet& train, const datasets::ImageSet& validation);

  /// For the user, on each distortion that changes classes.
  std::vector<std::string> remarks() const;

  /// Nine in ten boxes of each class are no larger than these fractions of the frame.
  double large_width = 0;
  double large_height = 0;
  bool mirroring_changes_classes = false;
  bool colour_changes_classes = false;
  bool zoom_changes_classes = false;
  bool light_changes_classes = false;

  NLOHMANN_DEFINE_TYPE_INTRUSIVE_WITH_DEFAULT(Traits, large_width, large_height,
                                              mirroring_changes_classes, colour_changes_classes,
                                              zoom_changes_classes, light_changes_classes)
};

}  // namespace brood::frames
