// What this layout's kernels share, and the way into the layout.
#if defined(BROOD_FUSED_SAMPLE_LANES_LANES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef BROOD_FUSED_SAMPLE_LANES_LANES_INL
#undef BROOD_FUSED_SAMPLE_LANES_LANES_INL
#else
#define BROOD_FUSED_SAMPLE_LANES_LANES_INL
#endif

#include <algorithm>

#include "nn/training/fused/sample_lanes/kernels.hpp"
#include "nn/training/fused/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace brood::nn::fused::sample_lanes::HWY_NAMESPACE {

using namespace fused::HWY_NAMESPACE;

/// As many vectors as cover a block of lanes, up to four.
constexpr int wide = HWY_MIN(4, lane_block / width);

HWY_INLINE void transpose(std::array<Words, width>& rows) {
  HWY_UNROLL(4) for (std::size_t round = 1; round < width; round *= 2) {
    const std::array<Words, width> before = rows;
    HWY_UNROLL(8) for (std::size_t i = 0; i < width / 2; ++i) {
      rows[2 * i] = hn::InterleaveWholeLower(words, before[i], before[i + width / 2]);
      rows[2 * i + 1] = hn::InterleaveWholeUpper(words, before[i], before[i + width / 2]);
    }
  }
}

/// One channel of a vector of samples. Lanes without a sample repeat the last one.
inline void load_samples(const Batch& batch, int channel, std::size_t first_lane,
                         const Planes& out) {
  const std::uint8_t* planes[width];
  HWY_ALIGN float offsets[width];
  for (std::size_t i = 0; i < width; ++i) {
    const int sample = std::min(static_cast<int>(first_lane + i), batch.size() - 1);
    planes[i] = batch.plane(sample, channel);
    offsets[i] = batch.offset(sample);
  }
  const std::size_t pixels = out.shape.pixels();
  const std::size_t lanes = out.lanes;
  float* const to = out.plane(channel) + first_lane;
  const auto put = [&](std::size_t pixel, Vector bytes) HWY_ATTR {
    if (pixel < pixels)
      store(hn::MulAdd(bytes, all(input_scale), load(offsets)), to + pixel * lanes);
  };
  // A word has four pixels.
  for (std::size_t pixel = 0; pixel < pixels;) {
    std::array<Words, width> rows;
    const hn::Repartition<std::uint8_t, Floats> bytes;
    HWY_UNROLL(16) for (std::size_t i = 0; i < width; ++i) {
      rows[i] = hn::BitCast(words, hn::LoadU(bytes, planes[i] + pixel));
    }
    transpose(rows);
    for (const Words& four : rows) {
      put(pixel++, byte_of<0>(four));
      put(pixel++, byte_of<1>(four));
      put(pixel++, byte_of<2>(four));
      put(pixel++, byte_of<3>(four));
    }
  }
}

inline void load_batch(const Batch& batch, const Planes& out) {
  for (int channel = 0; channel < out.shape.channels; ++channel) {
    for (std::size_t lane = 0; lane < out.lanes; lane += width)
      load_samples(batch, channel, lane, out);
  }
}

}  // namespace brood::nn::fused::sample_lanes::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
