// How a layer is cut into groups of neurons, and which rank has which.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

namespace brood::nn::ranks {

/// The inputs, each hidden layer's neurons, and the classes.
using Widths = std::vector<std::int64_t>;
inline std::int64_t macs_of(const Widths& widths) {
  return std::inner_product(widths.begin() + 1, widths.end(), widths.begin(), std::int64_t{0});
}

struct Neurons {
  std::int64_t first = 0;
  std::int64_t count = 0;
};

/// Each rank has a run of whole groups, which may be empty.
class Layout {
 public:
  /// A grain of 0 gives each rank one group.
  Layout(std::int64_t width, std::int64_t grain, int ranks)
      : width_(width), grain_(grain > 0 ? grain : (width + ranks - 1) / ranks), ranks_(ranks) {}

  std::int64_t width() const { return width_; }
  Neurons share_of(int rank) const { return {start_of(rank), start_of(rank + 1) - start_of(rank)}; }
  std::vector<Neurons> groups_of(int rank) const {
    std::vector<Neurons> groups;
    for (std::int64_t first = start_of(rank); first < start_of(rank + 1); first += grain_)
      groups.push_back({first, std::min(grain_, width_ - first)});
    return groups;
  }

 private:
  std::int64_t start_of(int rank) const {
    const std::int64_t groups = (width_ + grain_ - 1) / grain_;
    return std::min(width_, groups * rank / ranks_ * grain_);
  }

  std::int64_t width_;
  std::int64_t grain_;
  int ranks_;
};

}  // namespace brood::nn::ranks
