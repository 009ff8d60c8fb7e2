// The layers that join resolutions: adding and upsampling.
#if defined(BROOD_FUSED_SAMPLE_LANES_JOIN_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef BROOD_FUSED_SAMPLE_LANES_JOIN_INL
#undef BROOD_FUSED_SAMPLE_LANES_JOIN_INL
#else
#define BROOD_FUSED_SAMPLE_LANES_JOIN_INL
#endif

#include <algorithm>

#include "nn/training/fused/sample_lanes/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace brood::nn::fused::sample_lanes::HWY_NAMESPACE {

inline void add(const Planes& first, const Planes& second, const Planes& out) {
  for (std::size_t i = 0, end = out.size(); i < end; i += width)
    store(load(first.values + i) + load(second.values + i), out.values + i);
}

inline void upsample(const Planes& in, const Planes& out) {
  for (int channel = 0; channel < out.shape.channels; ++channel) {
    for (int y = 0; y < out.shape.height; ++y) {
      for (int x = 0; x < out.shape.width; ++x) {
        const float* const from = in.at(channel, y / 2, x / 2);
        float* const to = out.at(channel, y, x);
        for (std::size_t lane = 0; lane < out.lanes; lane += width)
          store(load(from + lane), to + lane);
      }
    }
  }
}

inline void upsample_backward(const Planes& out_gradient, const Planes& in_gradient) {
  const Shape shape = out_gradient.shape;
  for (int channel = 0; channel < shape.channels; ++channel) {
    std::fill_n(in_gradient.plane(channel), in_gradient.stride(), 0.0F);
    for (int y = 0; y < shape.height; ++y) {
      for (int x = 0; x < shape.width; ++x) {
        const float* const from = out_gradient.at(channel, y, x);
        float* const to = in_gradient.at(channel, y / 2, x / 2);
        for (std::size_t lane = 0; lane < in_gradient.lanes; lane += width)
          store(load(to + lane) + load(from + lane), to + lane);
      }
    }
  }
}

}  // namespace brood::nn::fused::sample_lanes::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
