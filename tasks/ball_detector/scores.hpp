// How good a model's outputs are.
#pragma once

#include "tasks/ball_detector/detector.hpp"
#include "tasks/ball_detector/patches.hpp"

namespace brood::ball {

/// What comes of calling every patch a ball whose score is at least `threshold`.
struct OperatingPoint {
  double threshold = 0;
  double precision = 0;
  double recall = 0;
  double rejection = 0;  // The share of the other patches that stays below it.
};

/// One point for each distinct score, from the highest down.
std::vector<OperatingPoint> operating_points(std::span<const float> scores,
                                             std::span<const float> labels);
/// The point with the best harmonic mean of precision and recall.
OperatingPoint best_point(const std::vector<OperatingPoint>& points);

struct Scores {
  double quality = 0;  // Higher is better.
  Json metrics;
};

/// The outputs must be finite.
Scores score(Role role, const Patches& patches, std::span<const float> outputs);
std::string_view quality_name(Role role);

}  // namespace brood::ball
