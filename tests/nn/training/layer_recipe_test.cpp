#include "nn/training/layer_recipe.hpp"

#include <gtest/gtest.h>

namespace brood::nn {
namespace {

Network separable_block(int kernel, int stride) {
  Network network;
  const LayerId image = network.image({.height = 8, .width = 8, .channels = 3});
  network.finish(network.convolve(network.convolve_depthwise(image, kernel, stride), 4, 1, 1),
                 {.affine = Affine::batch_norm, .activation = Activation::relu});
  return network;
}

TEST(LayerRecipe, OnlyTheWeightsOfLinearLayersDecay) {
  const Network network = separable_block(3, 1);
  std::vector<float> weights(network.weight_count(), 1);
  OptimizerState optimizer(Optimizer::sgd, 0.5, weight_groups_of(network));
  optimizer.step(weights, std::vector<float>(weights.size(), 1), 0.1);
  const auto first_of = [&](LayerId id) { return weights[network.layers()[id].first_weight]; };
  EXPECT_FLOAT_EQ(first_of(1), 0.95F - 0.05F);  // Depthwise, at half the rate.
  EXPECT_FLOAT_EQ(first_of(2), 0.95F - 0.1F);
  EXPECT_FLOAT_EQ(first_of(3), 1 - 0.1F);
  EXPECT_FLOAT_EQ(weights.back(), 1 - 0.1F);
}

TEST(LayerRecipe, ADepthwiseFilterStartsByPassingOnThePixelsThatItsOutputStandsFor) {
  for (const auto& [kernel, stride] : {std::pair{3, 1}, {5, 1}, {3, 2}, {5, 2}}) {
    const Network network = separable_block(kernel, stride);
    Random random(1);
    Parameters parameters = network.initial_parameters(random);
    start_near_identity(network, parameters, random);
    const Layer& layer = network.layers()[1];
    const auto is_own = [&](int place) {
      const int pixel = place - layer.padding_before(layer.in.width);
      return pixel >= 0 && pixel < layer.stride;
    };
    for (int tap = 0; tap < layer.taps(); ++tap)
      EXPECT_EQ(parameters.weights[tap] > 0.17F, is_own(tap / kernel) && is_own(tap % kernel));
  }
}

}  // namespace
}  // namespace brood::nn
