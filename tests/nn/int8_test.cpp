#include <gmock/gmock.h>

#include "common/errors.hpp"
#include "nn/int8/rounded_weights.hpp"
#include "nn/model_file.hpp"
#include "tests/errors.hpp"
#include "tests/nn/random_models.hpp"

namespace brood::nn {
namespace {

/// Of the int8 model that is calibrated on the very images that it is given.
double error_of_int8(const Model& model, Random& random) {
  const Values values = random_inputs(model.network, 6, random).at(0);
  const std::vector<std::uint8_t> pixels(values.begin(), values.end());
  return mean_relative_error(forward(quantised(model, pixels), pixels), forward(model, pixels));
}

TEST(Int8, RandomModelsStayNearTheirFloats) {
  Random random(1);
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    const double error = error_of_int8(random_image_model(seed), random);
    EXPECT_LT(error, 0.03) << seed;
    EXPECT_GT(error, 0) << seed;
  }
}

/// It gives 100 times its first pixel, and its second pixel with this weight and bias.
Model two_channels(float weight, float bias = 0) {
  Model model;
  const LayerId hidden =
      add_dense(model, model.network.image({1, 2, 1}), std::array{1.F, 0.F, 0.F, weight});
  const LayerId rectified = add_bias(model, hidden, std::array{0.F, bias}, Activation::relu);
  model.network.add_output("both", add_dense(model, rectified, std::array{100.F, 0.F, 0.F, 1.F}));
  return model;
}

TEST(Int8, ANarrowOutputKeepsItsLevelsBesideAWideOne) {
  const std::vector<std::uint8_t> pixels{255, 255, 0, 110};
  // One grid for both outputs would have steps of 0.4.
  EXPECT_NEAR(forward(quantised(two_channels(1), pixels), pixels).at(3), 110.0 / 255, 0.005);
}

TEST(Int8, AChannelWithoutWeightsKeepsItsBias) {
  const std::vector<std::uint8_t> pixels{255, 255, 0, 110};
  for (const float weight : {0.F, 1e-20F})
    EXPECT_NEAR(forward(quantised(two_channels(weight, 0.5F), pixels), pixels).at(1), 0.5, 0.005);
}

TEST(Int8, SaysWhatHasNoSuchForm) {
  Random random(2);
  const std::vector<std::uint8_t> pixels{1, 2};
  EXPECT_ERROR(quantised(random_step(random), pixels), Misuse, "it takes no image");
  EXPECT_ERROR(quantised(random_branches(random), pixels), Misuse, "several outputs");
  EXPECT_ERROR(quantised(two_channels(1), {}), Error, "at least one whole image");
  EXPECT_ERROR(quantised(two_channels(NAN), pixels), Error, "not finite");
  EXPECT_ERROR(pack(quantised(two_channels(1), pixels)), Error, "has no file");
}

TEST(Int8, TrainingSeesRoundedWeightsAndKeepsTheExactOnes) {
  Model model;
  const LayerId sums =
      add_dense(model, model.network.image({1, 2, 1}), std::array{-127.F, 2.4F, 0.F, 0.F});
  add_bias(model, sums, std::array{100.F, 0.3F});
  const std::vector<float> exact = model.parameters.weights;
  {
    const RoundedWeights rounded(model);
    EXPECT_THAT(model.parameters.weights, testing::ElementsAre(-127, 2, 0, 0, 100, 0.3F));
  }
  EXPECT_EQ(model.parameters.weights, exact);
}

}  // namespace
}  // namespace brood::nn
