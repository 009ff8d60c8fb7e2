// Where the values of a column lie.
#pragma once

#include <cmath>

#include "datasets/tables/recordings/recording.hpp"

namespace brood::datasets {

/// Welford's mean and deviation, and the extremes. Missing readings do not count.
struct Spread {
  static Spread of(const Recording& recording, std::size_t column);

  void add(double value);
  double deviation() const { return count > 0 ? std::sqrt(squares / count) : 0; }
  /// But for the rounding of doubles.
  bool is_constant() const { return !(high - low > 1e-14 * std::abs(mean)); }
  /// Whether it is far from `usual`, but close once it is converted by a factor, or between
  /// Celsius and Fahrenheit or Kelvin.
  bool may_be_in_other_unit(const Spread& usual) const;

  double count = 0;
  double mean = 0;
  double squares = 0;
  double low = HUGE_VAL;
  double high = -HUGE_VAL;
  NLOHMANN_DEFINE_TYPE_INTRUSIVE(Spread, count, mean, squares, low, high)
};

}  // namespace brood::datasets
