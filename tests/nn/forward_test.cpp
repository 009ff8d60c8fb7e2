#include "nn/forward.hpp"

#include <cmath>
#include <numbers>

#include "common/errors.hpp"
#include "tests/errors.hpp"
#include "tests/nn/random_models.hpp"

namespace brood::nn {
namespace {

TEST(Forward, DecodesABoxAsFractionsOfTheImage) {
  Model model;
  Network& network = model.network;
  const LayerId cells = network.convolve(network.image({8, 16, 1}), 5, 1, 4);
  append_weights(model, Values(5));
  const float doubled = std::numbers::ln2_v<float>;
  network.add_output("boxes",
                     network.boxes(add_bias(model, cells, Values{0.25, -0.5, doubled, 0, 0}), 4));
  const Values boxes = forward(model, std::vector<std::uint8_t>(network.input().size()));
  ASSERT_EQ(boxes.size(), 2 * 4 * 5);
  // The last cell is in column 3 and row 1.
  EXPECT_THAT(Values(boxes.end() - 5, boxes.end()),
              testing::Pointwise(testing::FloatEq(), Values{15.0F / 16, 0.5, 0.5, 0.5, 0.5}));
}

TEST(Forward, ReadsOnlyABandAndGivesZerosForTheOtherCells) {
  Model model;
  Network& network = model.network;
  const LayerId image = network.image({16, 4, 1}, {.top = 8, .height = 4});
  network.add_output("boxes", network.boxes(network.convolve(image, 5, 1, 4), 4));
  append_weights(model, Values{1, 0, 0, 0, 0});
  std::vector<std::uint8_t> pixels(network.input().size());
  pixels.at(8UL * 4) = 255;
  Values expected(4UL * 5);
  std::ranges::copy(Values{1.5, 10.0F / 16, 1, 0.25, 0.5}, &expected.at(2UL * 5));
  EXPECT_THAT(forward(model, pixels), testing::Pointwise(testing::FloatEq(), expected));
  EXPECT_EQ(network.macs(), 5);
  EXPECT_ERROR(network.boxes(network.last() - 1, 8), Misuse, "do not fill the rows");
  EXPECT_ERROR(Network().image({16, 4, 1}, {.top = 8, .height = 9}), Misuse, "has no band");
}

TEST(Forward, GivesEachOfManyImagesWhatItGivesItAlone) {
  Network network;
  const LayerId features = network.convolve(network.image({60, 50, 3}), 9, 3, 1);
  network.add_output("scores", network.dense(features, 2));
  Random random(1);
  const Model model = with_random_parameters(network, random);
  const std::size_t size = network.input().size();
  std::vector<std::uint8_t> pixels(17 * size);  // More than are run at once.
  for (std::uint8_t& pixel : pixels) pixel = random.below(256);
  const Values all = forward(model, pixels);
  ASSERT_EQ(all.size(), 2 * 17);
  for (const std::size_t i : {0, 13, 14, 16})
    EXPECT_NEAR(forward(model, std::span(pixels).subspan(i * size, size)).at(1), all[2 * i + 1],
                1e-3);
  EXPECT_TRUE(forward(model, std::span(pixels).first(0)).empty());
  EXPECT_ERROR(forward(model, std::span(pixels).first(size + 1)), Error, "9000 values of `image`");
}

TEST(Network, RefusesLayersThatDoNotFit) {
  Network network;
  const LayerId image = network.image({5, 7, 3});
  const LayerId half = network.convolve(image, 3, 3, 2);
  const LayerId flat = network.dense(half, 3);
  EXPECT_ERROR(network.add(image, half), Misuse, "differ in shape");
  EXPECT_ERROR(network.upsample(half, {7, 7, 3}), Misuse, "cannot make 7x7 of 4x3");
  EXPECT_ERROR(network.convolve(flat, 1, 1, 1), Misuse, "needs an image");
  EXPECT_ERROR(network.finish(flat, {.pooling = Pooling::maximum}), Misuse, "cannot be 0x0");
  EXPECT_ERROR(network.boxes(half, 2), Misuse, "another for each class");
  EXPECT_ERROR(network.gather({{flat, 3}}), Misuse, "no channel 3");
  EXPECT_ERROR(network.add_output("image", flat), Misuse, "two inputs or outputs");
  EXPECT_ERROR(network.add_output(next_state_name, flat), Misuse, "needs a state");
  EXPECT_EQ(network.last(), flat);
}

}  // namespace
}  // namespace brood::nn
