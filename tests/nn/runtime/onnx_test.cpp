#include "nn/export/onnx.hpp"

#include <gmock/gmock.h>
#include <onnx/checker.h>

#include <set>

#include "nn/runtime/onnx_session.hpp"
#include "tests/nn/random_models.hpp"

namespace brood::nn {
namespace {

constexpr std::uint64_t onnx_seeds = 150;

TEST(Onnx, RuntimeGivesWhatTheForwardPassDoesForEveryKindOfLayer) {
  std::set<Layer::Kind> kinds;
  for (std::uint64_t seed = 0; seed < onnx_seeds; ++seed) {
    const Model model = random_model(seed);
    for (const Layer& layer : model.network.layers()) kinds.insert(layer.kind);
    Random random(seed);
    const auto inputs = random_inputs(model.network, 3, random);
    const OnnxSession session(to_onnx(model), "the model");
    EXPECT_EQ(session.description(), model.description);
    const auto expected = session.run(inputs, 3);
    const auto outputs = forward(model, inputs);
    ASSERT_EQ(outputs.size(), expected.size());
    for (std::size_t port = 0; port < outputs.size(); ++port) {
      ASSERT_EQ(outputs[port].size(), expected[port].size()) << seed;
      for (std::size_t i = 0; i < outputs[port].size(); ++i) {
        const float value = expected[port][i];
        ASSERT_NEAR(outputs[port][i], value, 1e-4 * std::max(1.0F, std::abs(value))) << seed;
      }
    }
  }
  EXPECT_EQ(kinds.size(), Layer::all_kinds().size());
}

TEST(Onnx, RuntimeGivesTheCellsOfTheForwardPassWithOrWithoutABand) {
  Random random(1);
  std::set<bool> has_band;
  for (int round = 0; round < 10; ++round) {
    const Model model = random_detector(random);
    has_band.insert(model.network.layers().front().has_band());
    const auto inputs = random_inputs(model.network, 3, random);
    EXPECT_LT(mean_relative_error(OnnxSession(to_onnx(model), "the model").run(inputs, 3).at(0),
                                  forward(model, inputs).at(0)),
              1e-4)
        << round;
  }
  EXPECT_EQ(has_band.size(), 2);
}

TEST(Onnx, RuntimeGivesTheLevelsOfTheForwardPassInInt8) {
  Random random(1);
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    const Model model = with_random_calibration(random_image_model(seed), random);
    const std::string bytes = to_onnx(model);
    onnx::ModelProto file;
    ASSERT_TRUE(file.ParseFromString(bytes));
    EXPECT_NO_THROW(onnx::checker::check_model(file, true)) << seed;
    const auto inputs = random_inputs(model.network, 3, random);
    EXPECT_THAT(OnnxSession(bytes, "the model").run(inputs, 3).at(0),
                testing::Pointwise(testing::FloatNear(2e-5), forward(model, inputs).at(0)))
        << seed;
  }
}

TEST(Onnx, FilesPassTheCheckerWithItsInferenceOfShapes) {
  for (std::uint64_t seed = 0; seed < onnx_seeds; ++seed) {
    onnx::ModelProto file;
    ASSERT_TRUE(file.ParseFromString(to_onnx(random_model(seed)))) << seed;
    EXPECT_NO_THROW(onnx::checker::check_model(file, true)) << seed;
    EXPECT_EQ(file.producer_name(), "brood");
    EXPECT_EQ(file.opset_import(0).version(), 13);
  }
}

TEST(Onnx, AModelWithDoublesKeepsSmallChangesOfLargeValues) {
  Model model;
  model.network.add_output(
      "forecast", add_dense(model, model.network.values("row", 2), std::array{0.F, 2.F, 1.F, 0.F}));
  model.doubles = {.input_origins = {1e7, 52}, .output_origins = {{0.5, 0}, {-1e9, -1}}};
  onnx::ModelProto file;
  ASSERT_TRUE(file.ParseFromString(to_onnx(model)));
  EXPECT_NO_THROW(onnx::checker::check_model(file, true));
  const std::vector<std::vector<double>> rows{{1e7 + 0.125, 52.25, 1e7 - 0.25, 51}};
  const std::vector<double> expected{1e7 + 1.125, -1e9 + 0.125, 1e7 - 1.75, -1e9 - 0.25};
  EXPECT_EQ(OnnxSession(to_onnx(model), "the model").run_doubles(rows, 2).at(0), expected);
  EXPECT_EQ(forward_doubles(model, rows).at(0), expected);
}

TEST(Onnx, BoxesAreOneRowForEachCell) {
  Network network;
  network.add_output("boxes",
                     network.boxes(network.convolve(network.image({9, 12, 3}), 6, 3, 4), 4));
  Random random(1);
  const OnnxSession session(to_onnx(with_random_parameters(network, random)), "the model");
  EXPECT_EQ(session.inputs().at(0), Sizes({-1, 9, 12, 3}));
  EXPECT_EQ(session.outputs().at(0), Sizes({-1, 9, 6}));
}

}  // namespace
}  // namespace brood::nn
