#include "nn/training/layer_recipe.hpp"

namespace brood::nn {
namespace {

/// With a stride of 2, the filter is the mean of the 2x2 pixels that its output stands for.
void start_depthwise(const Layer& layer, std::span<float> weights, Random& random) {
  constexpr float passed_on = 0.7F;
  constexpr double noise = 0.15;
  const int first = layer.padding_before(layer.stride);  // As for any side that the stride divides.
  const auto is_own_pixel = [&](int place) {
    return place >= first && place < first + layer.stride;
  };
  for (int index = 0; float& weight : weights) {
    const int tap = index++ % layer.taps();
    weight = static_cast<float>(random.uniform(-noise, noise));
    if (is_own_pixel(tap / layer.kernel) && is_own_pixel(tap % layer.kernel))
      weight += passed_on / static_cast<float>(layer.stride);
  }
}

}  // namespace

void start_near_identity(const Network& network, Parameters& parameters, Random& random) {
  constexpr float shift_before_relu = 0.5F;  // In standard deviations.
  for (const Layer& layer : network.layers()) {
    const auto weights =
        std::span(parameters.weights).subspan(layer.first_weight, layer.weight_count());
    if (layer.kind == Layer::Kind::depthwise) start_depthwise(layer, weights, random);
    if (layer.finish.affine == Affine::batch_norm && layer.finish.activation == Activation::relu)
      std::ranges::fill(weights.last(layer.out.channels), shift_before_relu);
  }
}

std::vector<WeightGroup> weight_groups_of(const Network& network) {
  std::vector<WeightGroup> groups;
  for (const Layer& layer : network.layers()) {
    if (layer.weight_count() == 0) continue;
    groups.push_back({.count = layer.weight_count(),
                      .share_of_rate = layer.kind == Layer::Kind::depthwise ? 0.5F : 1,
                      .decays = layer.is_linear()});
  }
  return groups;
}

}  // namespace brood::nn
