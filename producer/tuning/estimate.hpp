// The mean score at one point, with a 95% interval.
#pragma once

#include <algorithm>

#include "producer/tuning/surrogate.hpp"

namespace brood::producer {

/// From this many trials of one point on, their own mean is believed rather than a model.
constexpr std::size_t trials_that_confirm = 10;
/// Fewer trials in all say too little of the noise for an interval that can be relied on.
constexpr std::size_t trials_for_an_interval = 10;

/// Higher is better, and falls are included.
struct Estimate {
  void widen_to(const Estimate& other) {
    low = std::min(low, other.low);
    high = std::max(high, other.high);
  }

  double expected = 0;
  double low = 0;
  double high = 0;
  double risk = 0;         // The chance of a fall.
  std::size_t trials = 0;  // Of this very point.
};

/// `model` is fitted to `trials`.
Estimate estimate_at(const Point& point, std::vector<Observation> trials, const Surrogate& model);

}  // namespace brood::producer
