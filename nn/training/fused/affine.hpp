// The bias or batch norm of one channel of a finish layer, as both fused engines compute it.
#pragma once

#include <optional>

#include "nn/network.hpp"

namespace brood::nn::fused {

struct Sums {
  float plain = 0;
  float weighted = 0;
};

/// Of a channel's inputs in one batch. Sums about one of the values do not cancel, however far the
/// mean is from zero.
struct Moments {
  float centre = 0;
  Sums sums = {};  // Of x - centre, and of its square.
  float count = 0;
};

/// Turns an input x into `scale * x + shift`.
struct ChannelAffine {
  /// With `moments` a batch norm uses those, and moves its running statistics.
  static ChannelAffine of(const Layer& layer, int channel, Parameters& parameters,
                          const std::optional<Moments>& moments);

  float scale = 1;
  float shift = 0;
  // These two are a batch norm's.
  float mean = 0;
  float inverse_deviation = 1;
};

/// Turns the gradient d of an affine's output into that of its input x, which is
/// `scale * d + slope * (x - mean) + offset`.
struct AffineGradient {
  /// Also adds to the `gradients` of the layer's weights. `sums` are of d and of d * (x - mean),
  /// over `count` values.
  static AffineGradient of(const Layer& layer, int channel, const ChannelAffine& affine, Sums sums,
                           float count, float* gradients);

  float scale = 1;
  float slope = 0;
  float offset = 0;
  float mean = 0;
};

}  // namespace brood::nn::fused
