// The fused kernels against references that need no libtorch, so that the sanitizers run them too.
#include "nn/training/fused/kernels.hpp"
#include <hwy/aligned_allocator.h>
#include <numeric>
#include "common/errors.hpp"
#include "nn/training/focal_loss.hpp"
#include "nn/training/fused/pixel_lanes/engine.hpp"
#include "nn/training/fused/sample_lanes/engine.hpp"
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
    const auto engine = make_exact_fused_engine(test.model.network, test.capacity);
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
    const auto engine = make_exact_fused_engine(test.model.network, test.capacity);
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

TEST_P(Kernels, BothLayoutsGiveTheSameGradients) {
  for (int number = 0; number < 16; number += 2) {
    TrainingCase test(number);
    ASSERT_TRUE(fused::pixel_lanes::can_train(test.model.network));
    const auto by_pixel = make_exact_fused_engine(test.model.network, test.capacity);
    const auto by_sample = fused::sample_lanes::make_engine(test.model.network, test.capacity);
    // The second pass has a shorter batch, and finds the first one's values in its buffers.
    for (int pass = 0; pass < 2; ++pass) {
      Parameters own = test.model.parameters;
      std::vector<float> gradients;
      std::vector<float> expected;
      test.learn(*by_pixel, own, gradients);
      test.learn(*by_sample, test.model.parameters, expected);
      EXPECT_LT(relative_error(gradients, expected), 1e-3) << number;
      EXPECT_LT(relative_error(own.statistics, test.model.parameters.statistics), 1e-4) << number;
      test.pixels.resize(test.pixels.size() - test.model.network.input().size());
      test.load_batch(0.1F);
    }
  }
}

TEST_P(Kernels, StoringBfloat16ChangesTheGradientOnlySlightly) {
  for (int number = 0; number < 16; number += 2) {
    TrainingCase test(number, /*smooth=*/true);
    std::vector<float> rounded;
    std::vector<float> exact;
    test.learn(*make_fused_engine(test.model.network, test.capacity), test.model.parameters,
               rounded);
    test.learn(*make_exact_fused_engine(test.model.network, test.capacity), test.model.parameters,
               exact);
    EXPECT_LT(relative_error(rounded, exact), 0.02) << number;
    EXPECT_NE(rounded, exact) << number;
  }
}

TEST_P(Kernels, MatricesOfAnySizeAreMultipliedAsFloatsAndAsPairs) {
  Random random(1);
  const fused::Kernels& kernels = fused::kernels();
  for (int number = 0; number < 24; ++number) {
    const int rows = random.between(1, 19);
    const int others = random.between(1, 9);
    const std::size_t length = fused::widest_vector * (number == 0 ? 70 : random.between(1, 7));
    // Small whole numbers are exact in bfloat16. A pair holds its number twice.
    const bool pairs = kernels.of_pairs && number % 2 == 1;
    const auto draw = [&](std::size_t count) {
      std::vector<float> plain(count);
      std::ranges::generate(plain, [&] { return random.between(-9, 9); });
      hwy::AlignedVector<float> given(plain.begin(), plain.end());
      for (float& value : given) value = pairs ? fused::pair_of(value, value) : value;
      return std::pair{plain, given};
    };
    auto [first, given_first] = draw(rows * length);
    const auto [second, given_second] = draw(length + 3UL * others);
    const auto [factors, given_factors] = draw(1UL * others * rows);
    std::vector<std::ptrdiff_t> starts(others);
    for (int other = 0; other < others; ++other) starts[other] = 3L * other;

    const fused::Products products =
        pairs ? kernels.of_pairs.value_or(kernels.of_floats) : kernels.of_floats;
    hwy::AlignedVector<float> mixed(rows * length);
    std::vector<float> dots(1UL * rows * others, 1);
    products.mix_rows(given_factors.data(), rows, {given_second.data(), starts},
                      {mixed.data(), length, rows}, length);
    products.dot_rows({given_first.data(), length, rows}, {given_second.data(), starts}, length,
                      dots.data(), others);

    std::vector<float> expected_mix(mixed.size());
    std::vector<float> expected_dots(dots.size(), 1);
    for (std::size_t i = 0; i < mixed.size(); ++i) {
      for (int other = 0; other < others; ++other) {
        const float term = (pairs ? 2.0F : 1.0F) * second[starts[other] + i % length];
        expected_mix[i] += term * factors[1UL * other * rows + i / length];
        expected_dots[i / length * others + other] += term * first[i];
      }
    }
    EXPECT_TRUE(std::ranges::equal(mixed, expected_mix)) << number;
    EXPECT_EQ(dots, expected_dots) << number;
  }
}

TEST_P(Kernels, TheFocalLossIsThatOfItsFormula) {
  Random random(1);
  for (const int cells : {1, 15, 16, 35}) {
    std::vector<float> heat;
    std::vector<float> logits;
    std::vector<float> slopes;
    double total = 0;
    for (int i = 0; i < cells; ++i) {
      const float own = heat.emplace_back(random.pick(std::array{0.0F, 0.3F, 1.0F, ignored_heat}));
      const double logit = logits.emplace_back(random.uniform(-9, 9));
      const bool counts = own != ignored_heat && (own > 0 || logit >= surely_background);
      const auto loss_at = [&](double x) {
        const double right = 1 / (1 + std::exp(own == 1 ? -x : x));
        const double weight = !counts ? 0 : own == 1 ? 2 : 2 * std::pow(1 - own, 4);
        return -weight * std::pow(1 - right, 2) * std::log(right);
      };
      total += loss_at(logit);
      slopes.push_back(static_cast<float>((loss_at(logit + 1e-5) - loss_at(logit - 1e-5)) / 2e-5));
    }
    EXPECT_NEAR(focal_loss(heat, 2, logits), total, 1e-5 * (1 + total));
    EXPECT_THAT(logits, testing::Pointwise(testing::FloatNear(2e-5), slopes));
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
  const Shape sample{.height = 9, .width = 37, .channels = 3};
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
    for (int place = 0; place < 20; ++place) {
      distortions.push_back({.rotation = uniform(-1, 1),
                             .flip_x = place % 2 == 0,
                             .zoom_x = uniform(0.4, 2),
                             .zoom_y = uniform(0.4, 2),
                             .shift_x = uniform(-40, 40),
                             .shift_y = uniform(-30, 30)});
      batch.add(pixels, distortions.back());
    }
    batch.finish(0);
    const double tolerance = resampling == Resampling::nearest ? 0.501 : 0.13;
    for (int i = 0; i < 20 * sample.pixels(); ++i) {
      const int place = i % 20;
      const int row = i / 20 / sample.width;
      const int column = i / 20 % sample.width;
      const Position centre{static_cast<float>(column) + 0.5F, static_cast<float>(row) + 0.5F};
      const Position source = distortions[place].source_of(centre, image, sample);
      const auto value = [&](int channel) -> float {
        return batch.plane(place, channel)[row * sample.width + column];
      };
      ASSERT_NEAR(value(0) / 4, std::clamp(source.x - 0.5F, 0.0F, 60.0F), tolerance);
      ASSERT_NEAR(value(1) / 4, std::clamp(source.y - 0.5F, 0.0F, 44.0F), tolerance);
      ASSERT_NEAR(value(2), 77, 1e-3);
      ASSERT_NEAR(distortions[place].moved(source, image, sample).x, centre.x, 1e-3);
      ASSERT_NEAR(distortions[place].moved(source, image, sample).y, centre.y, 1e-3);
    }
  }
}

TEST_P(Kernels, AGrayImageOfAnySizeIsRepeatedBeyondItsEdges) {
  for (const Shape image : {Shape{1, 1, 1}, {1, 5, 1}, {2, 2, 1}, {3, 19, 1}}) {
    std::vector<std::uint8_t> pixels(image.size());
    std::iota(pixels.begin(), pixels.end(), 10);
    const Shape sample{image.height + 4, image.width + 4, 1};
    Batch batch({.image = image, .sample = sample}, 1);
    batch.add(pixels, {});
    batch.finish(0);
    for (int i = 0; i < sample.pixels(); ++i) {
      const int y = std::clamp(i / sample.width - 2, 0, image.height - 1);
      const int x = std::clamp(i % sample.width - 2, 0, image.width - 1);
      ASSERT_EQ(batch.plane(0, 0)[i], pixels[y * image.width + x]) << image.width << " " << i;
    }
  }
}

TEST_P(Kernels, LightIsBlurredTonedAndScaledWithNoiseOfTheGivenSize) {
  Random random(1);
  for (const int width : {1, 3, 16, 17, 40}) {
    const Shape shape{.height = 5, .width = width};
    std::vector<std::uint8_t> pixels(shape.size());
    std::ranges::generate(pixels, [&] { return random.below(256); });
    Distortion light{
        .blur = 0.6F, .tone = width % 2 == 0 ? 0.5F : -0.5F, .gain = 1.3F, .brightness = -0.1F};
    Batch batch({.image = shape, .sample = shape}, 2);
    batch.add(pixels, light);
    light.noise = 0.04F;
    batch.add(pixels, light);
    batch.finish(7);
    int most_noise = 0;
    for (int i = 0; i < shape.pixels(); ++i) {
      const auto at = [&](int down, int right) {
        return pixels[std::clamp(i / width + down, 0, 4) * width +
                      std::clamp(i % width + right, 0, width - 1)] /
               255.0;
      };
      double value = std::lerp(at(0, 0), (at(-1, 0) + at(1, 0) + at(0, -1) + at(0, 1)) / 4, 0.6);
      value = std::lerp(value, light.tone > 0 ? value * value : std::sqrt(value), 0.5);
      ASSERT_NEAR(batch.plane(0, 0)[i], 255 * std::clamp(1.3 * value - 0.1, 0.0, 1.0), 0.51);
      most_noise = std::max(most_noise, std::abs(batch.plane(1, 0)[i] - batch.plane(0, 0)[i]));
    }
    EXPECT_THAT(most_noise, testing::AllOf(testing::Gt(2), testing::Le(11))) << width;
  }
}

TEST_P(Kernels, ColourBecomesGrayByItsLumaAndTakesTheGain) {
  Batch batch({.image = {.channels = 3}, .sample = {}}, 1);
  const std::array<std::uint8_t, 3> orange{200, 100, 50};
  batch.add(orange, {.gain = 0.5F});
  batch.finish(0);
  EXPECT_EQ(*batch.plane(0, 0), 124 / 2);
}

}  // namespace
}  // namespace brood::nn
