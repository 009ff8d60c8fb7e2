// How far a model's metrics could be off, had other images been drawn.
#pragma once

#include <map>

#include "tasks/images/head.hpp"

namespace brood::images {

struct Interval {
  double value = 0;
  double low = 0;
  double high = 0;
};
using Intervals = std::map<std::string, Interval>;

/// 95% intervals by a bootstrap. It draws runs of neighbouring images, not single ones: neighbours
/// are near copies, and would make the intervals too narrow.
Intervals intervals_of(const Scores& scores);

/// Such as `6 boxes of ball`. Empty if no class has only a handful of examples.
std::string handfuls_in(const Scores& scores);

}  // namespace brood::images
