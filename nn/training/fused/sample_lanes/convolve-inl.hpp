// Convolutions and dense layers, forwards and for the gradient of their inputs.
#if defined(BROOD_FUSED_SAMPLE_LANES_CONVOLVE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef BROOD_FUSED_SAMPLE_LANES_CONVOLVE_INL
#undef BROOD_FUSED_SAMPLE_LANES_CONVOLVE_INL
#else
#define BROOD_FUSED_SAMPLE_LANES_CONVOLVE_INL
#endif

#include <algorithm>

#include "nn/training/fused/sample_lanes/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace brood::nn::fused::sample_lanes::HWY_NAMESPACE {

/// `Outputs` channels of the pixels from `first` to `last`, `Vectors` vectors of lanes at a time.
/// The sums stay in registers, and each load feeds several of them.
template <int Outputs, int Vectors>
HWY_NOINLINE void convolve_tile(const TapLists& taps, WeightView weights, const Planes& in,
                                const Planes& out, int output, int first, int last) {
  const std::size_t lanes = in.lanes;
  const std::size_t in_stride = in.stride();
  const std::size_t out_stride = out.stride();
  const std::size_t in_size = in.size();
  const float* const tile_weights = weights.values + output * weights.per_output;
  for (int pixel = first; pixel < last; ++pixel) {
    for (std::size_t lane = 0; lane < lanes; lane += Vectors * width) {
      Vector sums[Outputs][Vectors];
      HWY_UNROLL(12)
      for (int i = 0; i < Outputs * Vectors; ++i) sums[i / Vectors][i % Vectors] = all(0);
      for (const Tap tap : taps.of(pixel)) {
        const float* x = in.values + tap.pixel * lanes + lane;
        const float* const end = x + in_size;
        const float* w = tile_weights + tap.index * weights.per_tap;
        do {
          Vector inputs[Vectors];
          HWY_UNROLL(4) for (int v = 0; v < Vectors; ++v) inputs[v] = load(x + v * width);
          HWY_UNROLL(6) for (int o = 0; o < Outputs; ++o) {
            const Vector weight = all(w[o * weights.per_output]);
            HWY_UNROLL(4)
            for (int v = 0; v < Vectors; ++v)
              sums[o][v] = hn::MulAdd(weight, inputs[v], sums[o][v]);
          }
          x += in_stride;
          w += weights.per_input;
        } while (x != end);
      }
      float* const y = out.values + output * out_stride + pixel * lanes + lane;
      HWY_UNROLL(12) for (int i = 0; i < Outputs * Vectors; ++i) {
        store(sums[i / Vectors][i % Vectors], y + i / Vectors * out_stride + i % Vectors * width);
      }
    }
  }
}

inline void convolve(const TapLists& taps, WeightView weights, const Planes& in,
                     const Planes& out) {
  // The inputs of this many pixels stay in the cache while every output channel reads them.
  const int run = std::clamp(256 / in.shape.channels, 8, 32);
  for (int first = 0; first < out.shape.pixels(); first += run) {
    const int last = std::min(first + run, out.shape.pixels());
    for (int output = 0; output < out.shape.channels;) {
      const int left = out.shape.channels - output;
      if (left >= 6 && left != 8) {
        convolve_tile<6, 2>(taps, weights, in, out, output, first, last);
        output += 6;
      } else if (left >= 4) {
        convolve_tile<4, 2>(taps, weights, in, out, output, first, last);
        output += 4;
      } else if (left >= 2) {
        convolve_tile<2, wide>(taps, weights, in, out, output, first, last);
        output += 2;
      } else {
        convolve_tile<1, wide>(taps, weights, in, out, output++, first, last);
      }
    }
  }
}

inline void convolve_depthwise(const TapLists& taps, const float* weights, int tap_count,
                               const Planes& in, const Planes& out) {
  const std::size_t lanes = in.lanes;
  const int pixels = out.shape.pixels();
  for (int channel = 0; channel < in.shape.channels; ++channel, weights += tap_count) {
    const float* const x = in.plane(channel);
    float* const y = out.plane(channel);
    for (int pixel = 0; pixel < pixels; ++pixel) {
      for (std::size_t lane = 0; lane < lanes; lane += wide * width) {
        Vector sums[wide];
        HWY_UNROLL(4) for (Vector& sum : sums) sum = all(0);
        for (const Tap tap : taps.of(pixel)) {
          const Vector weight = all(weights[tap.index]);
          HWY_UNROLL(4) for (int v = 0; v < wide; ++v) {
            sums[v] = hn::MulAdd(weight, load(x + tap.pixel * lanes + lane + v * width), sums[v]);
          }
        }
        HWY_UNROLL(4)
        for (int v = 0; v < wide; ++v) store(sums[v], y + pixel * lanes + lane + v * width);
      }
    }
  }
}

}  // namespace brood::nn::fused::sample_lanes::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
