// A batch of feature maps with the batch innermost: [channel][pixel][lane], a lane for each sample.
// Every vector is then full, even in a layer of one channel and four pixels.
#pragma once

#include <hwy/aligned_allocator.h>

#include "nn/network.hpp"
#include "nn/training/noise.hpp"

namespace brood::nn::fused::sample_lanes {

/// Does not own its values.
struct Planes {
  /// An odd number of pixels apart, or the planes would compete for the same cache lines.
  std::size_t stride() const { return static_cast<std::size_t>(shape.pixels() | 1) * lanes; }
  std::size_t size() const { return stride() * shape.channels; }
  float* plane(int channel) const { return values + channel * stride(); }
  /// The lanes of one pixel.
  float* at(int channel, int y, int x) const {
    return plane(channel) + static_cast<std::size_t>(y * shape.width + x) * lanes;
  }

  float* values = nullptr;
  Shape shape;
  std::size_t lanes = lane_block;
};

class PlaneBuffer {
 public:
  PlaneBuffer(Shape shape, int lanes)
      : planes_{.shape = shape, .lanes = static_cast<std::size_t>(lanes)}, values_(planes_.size()) {
    planes_.values = values_.data();
  }
  PlaneBuffer(PlaneBuffer&&) noexcept = default;

  const Planes& planes() const { return planes_; }

 private:
  Planes planes_;
  hwy::AlignedVector<float> values_;
};

}  // namespace brood::nn::fused::sample_lanes
