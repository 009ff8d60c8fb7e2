// How many boxes a detector gives for one frame at most.
#pragma once

#include <algorithm>

#include "common/json.hpp"

namespace brood::nn {

/// Also that of a model whose description has no `max_boxes`.
constexpr std::size_t least_max_boxes = 100;
constexpr std::size_t most_max_boxes = 20'000;

inline std::size_t max_boxes_in(const Json& description) {
  return std::clamp(description.value("max_boxes", least_max_boxes), least_max_boxes,
                    most_max_boxes);
}

}  // namespace brood::nn
