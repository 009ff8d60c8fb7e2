// What each parameter does to the score, over its whole range.
#pragma once

#include "producer/tuning/surrogate.hpp"

namespace brood::producer {

/// For each axis, its share of the variance of the score over the whole unit cube. An interaction
/// counts for each of its axes, and the shares add up to 1. A failure counts as the worst score.
/// Empty if the trials show no effect that stands out from their noise.
std::optional<std::vector<double>> importances_of(const Axes& axes,
                                                  std::vector<Observation> trials);

struct TrendPoint {
  double place = 0;
  double mean = 0;
  // 95% of the trials nearby score between these.
  double low = 0;
  double high = 0;
};

/// How the trials that succeeded score along one axis, as far as they reach. The other axes are as
/// those trials had them.
std::vector<TrendPoint> trend_along(std::size_t axis, const Axes& axes,
                                    std::vector<Observation> trials);

}  // namespace brood::producer
