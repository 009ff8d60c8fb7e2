#include "nn/inheritance.hpp"

#include <gmock/gmock.h>

#include "nn/forward.hpp"
#include "tasks/images/genome/breeder.hpp"

namespace brood::images {
namespace {

constexpr Shape patch{16, 16, 1};

nn::Model untrained(const ImageGenome& genome, std::uint64_t seed,
                    const std::vector<std::string>& classes = {"a", "b"}) {
  nn::Model model{
      .network = genome.decoding_network(patch, {.count = static_cast<int>(classes.size())}),
      .description = {{"classes", classes}}};
  Random random(seed);
  model.parameters = model.network.initial_parameters(random);
  return model;
}

std::vector<float> outputs_of(const nn::Model& model) {
  Random random(7);
  std::vector<std::vector<float>> inputs{std::vector<float>(patch.size())};
  for (float& pixel : inputs[0]) pixel = static_cast<float>(random.below(256));
  return nn::forward(model, inputs).at(0);
}

ImageGenome two_layers() {
  return {.convolutions = {{.filters = 4, .stride = 2, .batch_norm = true},
                           {.separable = true, .filters = 6, .stride = 2, .batch_norm = true}}};
}

TEST(Inheritance, AChildThatIsWiderOrHasLargerKernelsComputesWhatItsParentDid) {
  const nn::Model parent = untrained(two_layers(), 1);
  const std::vector<std::function<void(ImageGenome&)>> changes{
      [](ImageGenome&) {}, [](ImageGenome& genome) { genome.convolutions[0].filters = 7; },
      [](ImageGenome& genome) { genome.convolutions[1].filters = 9; },
      [](ImageGenome& genome) { genome.convolutions[1].separable = false; },
      [](ImageGenome& genome) { genome.convolutions[1].kernel = 5; }};
  for (const auto& change : changes) {
    ImageGenome genome = two_layers();
    change(genome);
    nn::Model child = untrained(genome, 2);
    EXPECT_THAT(outputs_of(child),
                testing::Not(testing::Pointwise(testing::FloatNear(1e-4), outputs_of(parent))));
    EXPECT_GT(nn::inherit(child, parent), 0.5);
    EXPECT_THAT(outputs_of(child),
                testing::Pointwise(testing::FloatNear(1e-4), outputs_of(parent)));
  }
}

/// In every layer of eight channels.
void silence(nn::Model& model, int channel) {
  for (const nn::Layer& layer : model.network.layers()) {
    if (layer.finish.affine == nn::Affine::batch_norm && layer.out.channels == 8)
      model.parameters.weights[layer.first_weight + channel] = 0;
  }
}

TEST(Inheritance, ANarrowerChildKeepsTheChannelsThatMatterAlsoWhereLayersAreAdded) {
  const auto detector = [](int filters, std::uint64_t seed) {
    const Convolution halving{
        .separable = true, .filters = filters, .stride = 2, .batch_norm = true};
    const ImageGenome genome{
        .convolutions = {{.filters = filters, .stride = 2, .batch_norm = true}, halving, halving},
        .frames =
            FrameGenes{.input_width = patch.width,
                       .joins = {{.separable = true, .filters = filters, .batch_norm = true}}}};
    nn::Model model{.network =
                        genome.decoding_network(patch, {.count = 5, .decoding = Decoding::boxes})};
    Random random(seed);
    model.parameters = model.network.initial_parameters(random);
    for (float& weight : model.parameters.weights) weight *= 1.5F;
    return model;
  };
  nn::Model parent = detector(8, 1);
  for (const int channel : {0, 2, 3}) silence(parent, channel);
  nn::Model child = detector(5, 2);
  EXPECT_EQ(nn::inherit(child, parent), 1);
  EXPECT_THAT(outputs_of(child), testing::Pointwise(testing::FloatNear(1e-4), outputs_of(parent)));
}

TEST(Inheritance, ClassesKeepTheirWeightsByName) {
  const nn::Model parent = untrained(two_layers(), 1);
  nn::Model child = untrained(two_layers(), 2, {"new", "b", "a"});
  EXPECT_LT(nn::inherit(child, parent), 1);
  EXPECT_NEAR(outputs_of(child)[1], outputs_of(parent)[1], 1e-4);
  EXPECT_NEAR(outputs_of(child)[2], outputs_of(parent)[0], 1e-4);
}

TEST(Inheritance, AnyNetworkCanStartFromAnyOther) {
  const Breeder breeder(
      {.image = patch, .outputs = {.count = 2}, .max_macs = 20'000, .draw = [](Random& random) {
         return draw_stack(patch.width, random);
       }});
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    Random random(seed);
    const ImageGenome first = breeder.random(random);
    nn::Model child =
        untrained(seed % 2 == 0 ? breeder.mutate(first, 4, random) : breeder.random(random), 2);
    EXPECT_THAT(nn::inherit(child, untrained(first, 1)),
                testing::AllOf(testing::Gt(0), testing::Le(1)));
    for (const float output : outputs_of(child)) ASSERT_TRUE(std::isfinite(output)) << seed;
  }
}

}  // namespace
}  // namespace brood::images
