// The fused kernels against references that need no libtorch, so that the sanitizers run them too.
#include "nn/training/optimizer.hpp"
#include "tests/errors.hpp"
#include "tests/nn/training/cases.hpp"

namespace brood::nn {
namespace {

using Kernels = OnEachInstructionSet;
INSTANTIATE_TEST_SUITE_P(On, Kernels, instruction_sets(),
                         [](const auto& set) { return hwy::TargetName(set.param); });

TEST_P(Kernels, TheFusedEnginePredictsAsThePlainForwardPassDoes) {
  for (int number = 0; number < 12; ++number) {
    TrainingCase test(number);
    const auto engine = make_fused_engine(test.model.network, test.capacity);
    EXPECT_THAT(test.predict(*engine),
                testing::Pointwise(testing::FloatNear(2e-4), forward(test.model, test.pixels)))
        << number;
  }
}

TEST(FusedEngine, NamesAKindOfLayerThatItCannotTrain) {
  Network network;
  network.scale(network.convolve(network.image({4, 4, 1}), 2, 3, 1));
  EXPECT_ERROR(make_fused_engine(network, 1), Error, "cannot train a layer of the kind scale");
}

TEST_P(Kernels, TheGradientIsTheSlopeOfTheLoss) {
  for (int number = 0; number < 8; ++number) {
    TrainingCase test(number, /*smooth=*/true);
    const auto engine = make_fused_engine(test.model.network, test.capacity);
    std::vector<float> gradients;
    Parameters start = test.model.parameters;
    test.learn(*engine, start, gradients);
    const double length =
        std::sqrt(std::inner_product(gradients.begin(), gradients.end(), gradients.begin(), 0.0));
    const auto loss_after = [&](double step) {
      Parameters moved = start;
      for (std::size_t i = 0; i < gradients.size(); ++i)
        moved.weights[i] += static_cast<float>(step * gradients[i] / length);
      std::vector<float> unused;
      return test.learn(*engine, moved, unused);
    };
    EXPECT_NEAR((loss_after(2e-3) - loss_after(-2e-3)) / 4e-3, length, 0.01 * length) << number;
  }
}

TEST_P(Kernels, EveryOptimiserMovesTheWeightsAsKerasDoes) {
  // What Keras 3.15.1 gave, with learning_rate=0.1 and weight_decay=0.2.
  const std::vector<std::pair<Optimizer, std::vector<float>>> expected{
      {Optimizer::adadelta, {0.9223031F, -0.4613124F, 0.2302680F}},
      {Optimizer::adam, {0.7694438F, -0.4115431F, 0.1386138F}},
      {Optimizer::adamax, {0.7768463F, -0.3942185F, 0.1407317F}},
      {Optimizer::nadam, {0.8494082F, -0.4870892F, 0.0871286F}},
      {Optimizer::rmsprop, {0.7224709F, -0.5616340F, -0.1892167F}},
      {Optimizer::sgd, {0.9367986F, -0.6629857F, 0.2265721F}},
  };
  const std::vector<std::vector<float>> gradients{
      {0.5F, -2, 0.01F}, {0.25F, 1, -0.03F}, {-1, 3, 0.02F}, {0.125F, 0, 0.04F}};
  for (const auto& [optimizer, after] : expected) {
    // Repeated, so that they fill whole vectors and a part of one.
    std::vector<float> weights(21);
    for (std::size_t i = 0; i < weights.size(); ++i)
      weights[i] = std::array{1.0F, -0.5F, 0.25F}.at(i % 3);
    OptimizerState state(optimizer, 0.2, weights.size());
    for (const std::vector<float>& gradient : gradients) {
      std::vector<float> repeated(weights.size());
      for (std::size_t i = 0; i < weights.size(); ++i) repeated[i] = gradient[i % 3];
      state.step(weights, repeated, 0.1);
    }
    for (std::size_t i = 0; i < weights.size(); ++i)
      EXPECT_NEAR(weights[i], after[i % 3], 5e-6) << static_cast<int>(optimizer);
  }
}

/// An image whose red and green are 4 times x and y tells where each of a sample's pixels is from.
TEST_P(Kernels, ASamplesPixelsComeFromWhereItsLabelsAreMovedFrom) {
  const Shape image{.height = 45, .width = 61, .channels = 3};
  const Shape sample{.height = 9, .width = 14, .channels = 3};
  std::vector<std::uint8_t> pixels;
  for (int i = 0; i < image.pixels(); ++i)
    pixels.insert(pixels.end(), {static_cast<std::uint8_t>(4 * (i % 61)),
                                 static_cast<std::uint8_t>(4 * (i / 61)), 77});
  Random random(1);
  const auto uniform = [&](double low, double high) {
    return static_cast<float>(random.uniform(low, high));
  };
  for (const Resampling resampling : {Resampling::nearest, Resampling::bilinear}) {
    Batch batch({.image = image, .sample = sample, .resampling = resampling}, 20);
    std::vector<Distortion> distortions;
    for (int lane = 0; lane < 20; ++lane) {
      distortions.push_back({.rotation = uniform(-1, 1),
                             .flip_x = lane % 2 == 0,
                             .zoom_x = uniform(0.4, 2),
                             .zoom_y = uniform(0.4, 2),
                             .shift_x = uniform(-40, 40),
                             .shift_y = uniform(-30, 30)});
      batch.add(pixels, distortions.back());
    }
    batch.finish(0);
    const double tolerance = resampling == Resampling::nearest ? 0.501 : 0.13;
    for (int i = 0; i < 20 * sample.pixels(); ++i) {
      const int lane = i % 20;
      const int row = i / 20 / sample.width;
      const int column = i / 20 % sample.width;
      const Position centre{static_cast<float>(column) + 0.5F, static_cast<float>(row) + 0.5F};
      const Position source = distortions[lane].source_of(centre, image, sample);
      const auto value = [&](int channel) {
        return 255 * batch.inputs().at(channel, row, column)[lane];
      };
      ASSERT_NEAR(value(0) / 4, std::clamp(source.x - 0.5F, 0.0F, 60.0F), tolerance);
      ASSERT_NEAR(value(1) / 4, std::clamp(source.y - 0.5F, 0.0F, 44.0F), tolerance);
      ASSERT_NEAR(value(2), 77, 1e-3);
      ASSERT_NEAR(distortions[lane].moved(source, image, sample).x, centre.x, 1e-3);
      ASSERT_NEAR(distortions[lane].moved(source, image, sample).y, centre.y, 1e-3);
    }
  }
}

TEST_P(Kernels, ColourBecomesGrayByItsLumaAndTakesTheGain) {
  Batch batch({.image = {.channels = 3}, .sample = {}}, 1);
  const std::array<std::uint8_t, 3> orange{200, 100, 50};
  batch.add(orange, {.gain = 0.5F});
  batch.finish(0);
  EXPECT_NEAR(255 * batch.inputs().plane(0)[0], 124 / 2.0, 1e-3);
}

}  // namespace
}  // namespace brood::nn
