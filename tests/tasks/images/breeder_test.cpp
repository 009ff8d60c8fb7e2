#include <set>

#include "nn/export/c/memory.hpp"
#include "tasks/contract/families/convolutional.hpp"
#include "tasks/images/genome/genome.hpp"
#include "tests/errors.hpp"
#include "tests/fuzz.hpp"

namespace brood::images {
namespace {

constexpr Shape gray_patch{.height = 32, .width = 32};

std::unique_ptr<Problem> image_problem(std::string_view name, const Json& settings,
                                       const Json& shape = {32, 32, 1}) {
  const ProblemKind& kind = find_kind(problem_kinds(), name, "problem");
  const Json summary{{"shape", shape},
                     {"patches", 900},
                     {"circles", 300},
                     {"images", 900},
                     {"classes", {"a", "b", "c"}}};
  return kind.make(resolve(kind.settings, settings), summary);
}

std::int64_t macs_in(const Problem& problem, const Genome& genome) {
  std::int64_t macs = 0;
  for (const Json& layer : layers_of(problem, genome)) macs += layer["macs"].get<std::int64_t>();
  return macs;
}

TEST(Breeder, EveryChildIsWithinTheLimitAndSurvivesJson) {
  Random random(1);
  const std::vector<std::tuple<const char*, Json, Json>> cases{
      {"ball_detector", {{"max_macs", 250'000}}, {32, 32, 1}},
      {"ball_detector", {{"max_macs", 3000}, {"recipe", "ditef"}}, {32, 32, 1}},
      {"ball_detector", {{"max_macs", 2000}, {"role", "positioner"}}, {3, 9, 3}},
      {"image_classifier", {{"max_macs", 30'000}}, {28, 28, 1}},
      {"frame_detector", {{"max_macs", 15'000'000}}, {335, 447, 3}},
      {"frame_detector", {{"max_macs", 2'000'000}, {"input", "160x120"}}, {335, 447, 3}},
      {"frame_detector", {{"max_macs", 300'000}}, {20, 90, 3}}};
  for (const auto& [name, settings, shape] : cases) {
    const auto problem = image_problem(name, settings, shape);
    Genome genome = problem->random(random);
    for (int generation = 0; generation < 20; ++generation) {
      const Genome other =
          generation % 10 == 0 ? problem->random(random) : problem->mutate(genome, 3, random);
      genome = problem->mutate(problem->cross(genome, other, random), 6, random);
      ASSERT_LE(macs_in(*problem, genome), settings["max_macs"]) << name;
      ASSERT_EQ(ImageGenome::from(genome).to_json(), genome);
      if (!settings.contains("input")) continue;
      ASSERT_EQ(layers_of(*problem, genome)[0]["shape"], (Json{120, 160, 3}));
    }
  }
}

TEST(Breeder, EveryChildIsWithinTheLimitsOnMemory) {
  Random random(1);
  const auto problem =
      image_problem("frame_detector", {{"int8", true}, {"max_ram", 50'000}, {"max_flash", 30'000}},
                    {480, 640, 3});
  std::vector<Genome> genomes = problem->as<ConvolutionalProblem>()->first_genomes();
  ASSERT_FALSE(genomes.empty());
  genomes.push_back(problem->random(random));
  for (int i = 0; i < 2; ++i)
    genomes.push_back(
        problem->mutate(problem->cross(genomes.back(), genomes.front(), random), 2, random));
  for (const Genome& genome : genomes) {
    const auto memory =
        nn::c::Memory::of(ImageGenome::from(genome).decoding_network(
                              {480, 640, 3}, {.count = 7, .decoding = Decoding::boxes}),
                          true, 100);
    EXPECT_LE(memory.ram_bytes(), 50'000);
    EXPECT_LE(memory.weight_bytes, 30'000);
  }
}

TEST(Breeder, AFrameDetectorsFirstGenomesUseTheLimit) {
  for (const int limit : {2'000'000, 15'000'000, 100'000'000}) {
    const auto problem = image_problem("frame_detector", {{"max_macs", limit}}, {480, 640, 3});
    const std::vector<Genome> genomes = problem->as<ConvolutionalProblem>()->first_genomes();
    ASSERT_FALSE(genomes.empty());
    for (const Genome& genome : genomes) {
      EXPECT_LE(macs_in(*problem, genome), limit);
      EXPECT_GT(macs_in(*problem, genome), 0.9 * limit);
    }
  }
}

TEST(Breeder, AWidenedGenomeMayBeOverEveryLimit) {
  const auto owner = image_problem("frame_detector", Json::object(), {480, 640, 3});
  const ConvolutionalProblem& problem = *owner->as<ConvolutionalProblem>();
  const Genome genome = problem.first_genomes().front();
  const Genome wide = problem.widen(genome, 8);
  EXPECT_NEAR(1.0 * macs_in(problem, wide) / macs_in(problem, genome), 8, 0.3);
  EXPECT_FALSE(problem.admit(wide));
}

TEST(Breeder, ACheaperDetectorHasASmallerInputUnlessThatIsFixed) {
  for (const auto& [input, rows] : {std::pair{"", 0.5}, {"320x240", 1.0}}) {
    const auto owner = image_problem("frame_detector", {{"input", input}}, {480, 640, 3});
    const ConvolutionalProblem& problem = *owner->as<ConvolutionalProblem>();
    const auto rows_of = [&](const Genome& genome) {
      return layers_of(problem, genome)[0]["shape"][0].get<double>();
    };
    const Genome genome = problem.first_genomes().front();
    const Genome cheaper = problem.shrink(genome, 0.25).value_or(genome);
    EXPECT_LE(macs_in(problem, cheaper), 0.25 * macs_in(problem, genome));
    EXPECT_GT(macs_in(problem, cheaper), 0.22 * macs_in(problem, genome));
    EXPECT_NEAR(rows_of(cheaper) / rows_of(genome), rows, 0.08);
    EXPECT_TRUE(problem.admit(cheaper));
  }
}

TEST(Breeder, AnInputThatCellsCannotCoverIsRefused) {
  EXPECT_ERROR(image_problem("frame_detector", {{"input", "321x240"}}), Misuse, "multiples of 8");
  EXPECT_ERROR(image_problem("frame_detector", {{"input", "320"}}), Misuse, "like 320x240");
}

TEST(Breeder, PositionersTrainOnTheAbsoluteErrorUnlessTheirGenomeLacksTheGene) {
  Random random(1);
  const auto problem = image_problem("ball_detector", {{"role", "positioner"}});
  Json genome = problem->mutate(problem->random(random), 20, random);
  EXPECT_TRUE(ImageGenome::from(genome).recipe.value_or(Recipe()).absolute_loss);
  genome["recipe"].erase("absolute_loss");
  EXPECT_FALSE(ImageGenome::from(genome).recipe.value_or(Recipe()).absolute_loss);
}

TEST(Breeder, MutationReachesEveryGeneValue) {
  Random random(2);
  const auto problem =
      image_problem("ball_detector", {{"max_macs", 1'000'000}, {"recipe", "ditef"}});
  std::set<std::string> names;
  for (int i = 0; i < 100; ++i) {
    for (const Json& value : problem->mutate(problem->random(random), 10, random).flatten()) {
      if (value.is_string()) names.insert(value.get<std::string>());
    }
  }
  EXPECT_EQ(names.size(), 2 + 7 + 2 + 6);  // Convolutions, activations, poolings and optimisers.
}

TEST(Breeder, MostBirthsAreNearTheLimitAndEveryMutationChangesSomething) {
  Random random(3);
  const auto problem = image_problem("ball_detector", {{"max_macs", 50'000}});
  int near_limit = 0;
  for (int i = 0; i < 40; ++i) {
    const Genome genome = problem->random(random);
    near_limit += macs_in(*problem, genome) > 37'500 ? 1 : 0;
    EXPECT_NE(problem->mutate(genome, 1, random), genome);
  }
  EXPECT_GT(near_limit, 20);
}

TEST(Breeder, SaysWhatTheSmallestNetworkNeeds) {
  EXPECT_ERROR(image_problem("ball_detector", {{"max_macs", 100}}), Misuse, "needs 2458");
}

TEST(ImageGenome, CountsTheMultiplicationsOfEachLayer) {
  const ImageGenome genome{
      .convolutions = {{.filters = 8, .stride = 2, .pooling = nn::Pooling::maximum},
                       {.separable = true, .filters = 16, .pooling = nn::Pooling::average}},
      .denses = {{.units = 32}}};
  std::vector<int> macs;
  for (const Json& layer : genome.layers(gray_patch, {})) macs.push_back(layer["macs"]);
  EXPECT_THAT(macs, testing::ElementsAre(0, 256 * 9 * 8, 64 * (9 * 8 + 8 * 16), 256 * 32, 32));
  EXPECT_EQ(genome.network(gray_patch, {}).macs(), 39'456);
}

TEST(ImageGenome, AWrongGeneIsNamed) {
  Json genome = ImageGenome{.convolutions = {{}, {}}}.to_json();
  const FuzzCounts counts = fuzz(genome.dump(), 3000, [](const std::string& text) {
    ImageGenome::from(parse_json(text, "it")).network(gray_patch, {});
  });
  EXPECT_GT(counts.accepted, 10);
  genome["convolution_layers"][1]["filters"] = 2.5;
  EXPECT_ERROR(
      ImageGenome::from(genome), Misuse,
      "genome.convolution_layers[1].filters must be a whole number from 1 to 1024, not 2.5");
}

TEST(ImageGenome, ScrambledGenesForFramesGiveANetworkOrAnError) {
  const ImageGenome genome{.convolutions = {{.stride = 2}, {.stride = 2}},
                           .frames = FrameGenes{.joins = {{}}}};
  const FuzzCounts counts = fuzz(genome.to_json().dump(), 1500, [](const std::string& text) {
    ImageGenome::from(parse_json(text, "it"))
        .decoding_network({48, 64, 3}, {.count = 5, .decoding = Decoding::boxes});
  });
  EXPECT_GT(counts.accepted, 5);
}

}  // namespace
}  // namespace brood::images
