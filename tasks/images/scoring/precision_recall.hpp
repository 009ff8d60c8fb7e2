// What comes of each threshold on a model's scores, for patches and for boxes.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tasks/contract/families/convolutional.hpp"

namespace brood::images {

/// Something that a model may call a find.
struct Call {
  float score = 0;
  bool is_right = false;
};

/// What comes of calling everything a find whose score is at least `threshold`.
struct OperatingPoint {
  double threshold = 0;
  double precision = 0;
  double recall = 0;
  double false_finds = 0;
};

class PrecisionRecall {
 public:
  /// `positives` counts all that there is to find, even what no call finds.
  PrecisionRecall(std::vector<Call> calls, std::size_t positives);

  /// One for each distinct score, from the highest down.
  const std::vector<OperatingPoint>& points() const { return points_; }
  double positives() const { return positives_; }
  OperatingPoint at(double threshold) const;
  /// That with the best harmonic mean of precision and recall, if any finds anything.
  std::optional<OperatingPoint> best() const;
  /// The strictest point with that recall, and the most lenient with that precision.
  std::optional<OperatingPoint> for_recall(double recall) const;
  std::optional<OperatingPoint> for_precision(double precision) const;

  /// The mean precision at the right calls, with no interpolation.
  double average_precision() const;
  /// COCO's: the mean, over 101 recalls, of the best precision at that recall or a higher one.
  double interpolated_average_precision() const;

 private:
  OperatingPoint point_for(double threshold, double called, double found) const;

  std::vector<Call> calls_;  // The surest first; equals keep their order.
  double positives_;
  std::vector<OperatingPoint> points_;
};

/// A report's table. Each threshold is chosen on the first curve, and then tried on the others.
std::string thresholds_table(const std::vector<PrecisionRecall>& splits, double usual, Aims aims);

}  // namespace brood::images
