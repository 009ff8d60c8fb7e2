// Training with the rounding of int8 in place.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>

#include "nn/int8/integer_model.hpp"

namespace brood::nn {

/// While it lives, the weights of a model's linear layers are rounded to 8 bits by output channel.
/// A gradient that is taken meanwhile then moves the exact weights: the straight-through estimator.
/// Folding a batch norm scales a whole channel, and so leaves this rounding as it is.
class RoundedWeights {
 public:
  explicit RoundedWeights(Model& model) : weights_(model.parameters.weights), exact_(weights_) {
    for (const Layer& layer : model.network.layers()) {
      if (!layer.is_linear()) continue;
      const std::size_t length = layer.weight_count() / layer.out.channels;
      for (int channel = 0; channel < layer.out.channels; ++channel)
        round(std::span(weights_).subspan(layer.first_weight + channel * length, length));
    }
  }
  RoundedWeights(const RoundedWeights&) = delete;
  RoundedWeights& operator=(const RoundedWeights&) = delete;
  ~RoundedWeights() { std::ranges::copy(exact_, weights_.begin()); }

 private:
  static void round(std::span<float> channel) {
    const auto [least, most] = std::ranges::minmax(channel);
    const float scale = std::max(-least, most) / top_weight;
    if (scale == 0) return;
    for (float& weight : channel) weight = std::rint(weight / scale) * scale;
  }

  std::vector<float>& weights_;
  std::vector<float> exact_;
};

}  // namespace brood::nn
