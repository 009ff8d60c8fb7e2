// One coordinate of the unit cube in which a tunable problem's parameters lie.
#pragma once

#include <vector>

namespace brood {

struct Axis {
  /// Where each value lies, for one whose values have no order. Else it is empty.
  std::vector<double> choices = {};
  double values = 0;  // How many it has. 0 unless they are evenly spaced.
};
using Axes = std::vector<Axis>;

using Point = std::vector<double>;

}  // namespace brood
