#include "nn/training/fused/affine.hpp"

#include <algorithm>
#include <cmath>

namespace brood::nn::fused {

ChannelAffine ChannelAffine::of(const Layer& layer, int channel, Parameters& parameters,
                                const std::optional<Moments>& moments) {
  auto& [weights, statistics] = parameters;
  if (layer.finish.affine == Affine::none) return {};
  if (layer.finish.affine == Affine::bias) return {.shift = weights[layer.first_weight + channel]};

  const int channels = layer.out.channels;
  float& running_mean = statistics[layer.first_statistic + channel];
  float& running_variance = statistics[layer.first_statistic + channels + channel];
  float mean = running_mean;
  float variance = running_variance;
  if (moments) {
    const auto [centre, sums, count] = *moments;
    const float offset = sums.plain / count;
    mean = centre + offset;
    variance = std::max(sums.weighted / count - offset * offset, 0.0F);
    if (count > 1) {
      running_mean = std::lerp(running_mean, mean, norm_momentum);
      running_variance = std::lerp(running_variance, variance * count / (count - 1), norm_momentum);
    }
  }
  const float inverse_deviation = 1 / std::sqrt(variance + norm_epsilon);
  const float scale = weights[layer.first_weight + channel] * inverse_deviation;
  return {.scale = scale,
          .shift = weights[layer.first_weight + channels + channel] - mean * scale,
          .mean = mean,
          .inverse_deviation = inverse_deviation};
}

AffineGradient AffineGradient::of(const Layer& layer, int channel, const ChannelAffine& affine,
                                  Sums sums, float count, float* gradients) {
  if (layer.finish.affine == Affine::bias) gradients[channel] += sums.plain;
  if (layer.finish.affine != Affine::batch_norm) return {};
  const float of_scale = sums.weighted * affine.inverse_deviation;
  gradients[channel] += of_scale;
  gradients[layer.out.channels + channel] += sums.plain;
  const float share = -affine.scale / count;
  return {.scale = affine.scale,
          .slope = share * of_scale * affine.inverse_deviation,
          .offset = share * sums.plain,
          .mean = affine.mean};
}

}  // namespace brood::nn::fused
