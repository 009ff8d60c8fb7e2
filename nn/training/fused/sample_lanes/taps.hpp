// Which pixels a layer's weights join, worked out once for each candidate. Padding and strides end
// here: the kernels only walk these lists, and spend nothing on taps outside the image.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "nn/network.hpp"

namespace brood::nn::fused::sample_lanes {

struct Tap {
  std::uint32_t pixel;
  std::uint32_t index;  // Among the layer's taps.
};

/// For each pixel that is written, the pixels that it reads.
class TapLists {
 public:
  static TapLists forward(const Layer& layer);
  static TapLists backward(const Layer& layer);

  std::span<const Tap> of(int pixel) const {
    return {taps_.data() + starts_[pixel], taps_.data() + starts_[pixel + 1]};
  }

 private:
  std::vector<std::uint32_t> starts_{0};
  std::vector<Tap> taps_;
};

/// `count` neighbouring output pixels that read as many neighbouring input pixels.
struct PixelSpan {
  std::uint32_t out;
  std::uint32_t in;
  std::uint32_t count;
};

struct TapRun {
  int tap;
  std::size_t first_span;
  std::size_t span_count;
};

/// For each tap, the pixels that it joins, in blocks of output pixels that fit the cache.
class TapPairs {
 public:
  TapPairs() = default;
  TapPairs(const Layer& layer, const TapLists& forward);

  const std::vector<std::vector<TapRun>>& blocks() const { return blocks_; }
  std::span<const PixelSpan> of(const TapRun& run) const {
    return {&spans_[run.first_span], run.span_count};
  }

 private:
  std::vector<std::vector<TapRun>> blocks_;
  std::vector<PixelSpan> spans_;
};

}  // namespace brood::nn::fused::sample_lanes
