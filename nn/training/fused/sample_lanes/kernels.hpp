// The kernels with a lane for each sample, for the best instruction set that this machine has.
#pragma once

#include <cstdint>

#include "nn/training/batch.hpp"
#include "nn/training/fused/affine.hpp"
#include "nn/training/fused/sample_lanes/planes.hpp"
#include "nn/training/fused/sample_lanes/taps.hpp"

namespace brood::nn::fused::sample_lanes {

/// Weights by their strides, so that one kernel reads them forwards and transposed.
struct WeightView {
  const float* values;
  std::size_t per_output;
  std::size_t per_tap;
  std::size_t per_input;
};

/// What a finish layer does to one channel.
struct ChannelFinish {
  const Layer* layer;
  std::size_t lanes;
  ChannelAffine affine = {};
  float dropout = 0;
  std::uint32_t dropout_counter = 0;  // That of the plane's first value.
};

/// A `mask` has 1 in the lanes that hold a sample and 0 in the rest.
struct Kernels {
  void (*load_batch)(const Batch& batch, const Planes& out);

  /// Gives the gradient of the inputs too, from that of the outputs, with the backward taps.
  void (*convolve)(const TapLists& taps, WeightView weights, const Planes& in, const Planes& out);
  void (*convolve_depthwise)(const TapLists& taps, const float* weights, int tap_count,
                             const Planes& in, const Planes& out);

  // These two add to `gradients`.
  void (*correlate)(const TapPairs& pairs, int tap_count, const Planes& in,
                    const Planes& out_gradient, float* gradients);
  void (*correlate_depthwise)(const TapPairs& pairs, int tap_count, const Planes& in,
                              const Planes& out_gradient, float* gradients);

  /// The sums of x - centre and of its square.
  Sums (*moments)(const float* plane, int pixels, std::size_t lanes, const float* mask,
                  float centre);
  void (*finish)(const ChannelFinish& channel, const float* in, float* out);
  /// Writes the gradient d of the scaled and shifted input, possibly over `in`. Gives the sums of d
  /// and of d * (x - mean).
  Sums (*finish_backward)(const ChannelFinish& channel, const float* in, const float* out_gradient,
                          float* d);
  /// Replaces each input x of a batch norm with its gradient.
  void (*normalise_backward)(const ChannelFinish& channel, AffineGradient gradient,
                             const float* mask, const float* d, float* x);

  /// `out` may be one of the others.
  void (*add)(const Planes& first, const Planes& second, const Planes& out);
  void (*upsample)(const Planes& in, const Planes& out);
  void (*upsample_backward)(const Planes& out_gradient, const Planes& in_gradient);
};

const Kernels& kernels();

}  // namespace brood::nn::fused::sample_lanes
