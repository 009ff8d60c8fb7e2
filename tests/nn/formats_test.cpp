#include "nn/export/formats.hpp"

#include "common/errors.hpp"
#include "nn/export/onnx.hpp"
#include "nn/from_onnx.hpp"
#include "tests/errors.hpp"
#include "tests/fuzz.hpp"
#include "tests/nn/random_models.hpp"

namespace brood::nn {
namespace {

TEST(Formats, EachWritesEveryModelThatItSaysItCanAndAlwaysAlike) {
  for (const Format& format : formats()) {
    int written = 0;
    for (std::uint64_t seed = 0; seed < 15; ++seed) {
      const Model model = random_model(seed);
      if (const auto obstacle = format.obstacle(model.network)) {
        EXPECT_ERROR(exported(model, format, "m"), Misuse, *obstacle);
        continue;
      }
      const ExportedFile file = exported(model, format, "m").at(0);
      EXPECT_EQ(file.extension, format.extension);
      EXPECT_TRUE(file.bytes == exported(model, format, "m").at(0).bytes);
      ++written;
    }
    EXPECT_GE(written, 5) << format.name;
  }
}

TEST(Formats, KerasSaysWhyItCannotExpressAModelAndWhatCan) {
  Random random(1);
  const Format& keras = *find_format(".h5");
  EXPECT_ERROR(exported(random_branches(random), keras, "m"), Misuse,
               "for Keras, as it decodes boxes; export it as .onnx or .c");
  EXPECT_ERROR(exported(random_step(random), keras, "m"), Misuse, "takes no image");
  Network residual;
  const LayerId image = residual.image({4, 4, 1});
  residual.add_output("sum", residual.add(image, residual.convolve(image, 1, 3, 1)));
  EXPECT_EQ(keras.obstacle(residual), "its layers branch and join");
  EXPECT_ERROR(export_model(random_chain(random), "m.pt"), Misuse,
               "must end in .onnx or .h5 or .c or .tflite");
}

TEST(FromOnnx, GivesBackAChainAndItsDescription) {
  Random random(2);
  for (int round = 0; round < 40; ++round) {
    const Model model = random_chain(random);
    const Model read = from_onnx(to_onnx(model), "m.onnx");
    EXPECT_EQ(read.parameters.weights, model.parameters.weights) << round;
    EXPECT_EQ(read.description, model.description);
    EXPECT_EQ(read.network.outputs().at(0).name, "scores");
    const auto inputs = random_inputs(model.network, 2, random);
    EXPECT_EQ(forward(read, inputs), forward(model, inputs)) << round;
  }
}

TEST(FromOnnx, GivesBackADetectorsLayersInEitherLayout) {
  Random random(5);
  for (int round = 0; round < 10; ++round) {
    const Model model = random_detector(random);
    const Model read = trained_layers_in_onnx(
        round % 2 == 0 ? to_onnx(model) : to_onnx_channels_first(model), "m.onnx");
    EXPECT_EQ(read.description, model.description);
    const auto inputs = random_inputs(model.network, 1, random);
    EXPECT_EQ(decode(model, forward(read, inputs).at(0)), forward(model, inputs).at(0)) << round;
  }
}

TEST(FromOnnx, RefusesOtherGraphsAndOtherFiles) {
  Random random(3);
  EXPECT_ERROR(from_onnx(to_onnx(random_branches(random)), "m.onnx"), Error,
               "m.onnx is no ONNX file of brood's");
  EXPECT_ERROR(from_onnx(to_onnx(random_step(random)), "m.onnx"), Error, "not one input");
  EXPECT_ERROR(from_onnx("", "m.onnx"), Error, "m.onnx is no ONNX file");
  std::string newer = to_onnx(random_chain(random));
  newer.replace(newer.find("\"format\":1"), 10, "\"format\":9");
  EXPECT_ERROR(from_onnx(newer, "m.onnx"), Error, "upgrade brood");
}

TEST(FromOnnx, RefusesADamagedFileOrGivesAModelThatRuns) {
  Network network;
  const LayerId features = network.convolve(network.image({4, 4, 1}), 2, 3, 1);
  const LayerId pooled =
      network.finish(features, {Affine::batch_norm, Activation::elu, Pooling::maximum});
  network.add_output("score", network.finish(network.dense(pooled, 1), {.affine = Affine::bias}));
  Random random(4);
  const FuzzCounts counts =
      fuzz(to_onnx(with_random_parameters(network, random)), 1500, [&](const std::string& bytes) {
        const Model model = from_onnx(bytes, "m.onnx");
        forward(model, random_inputs(model.network, 1, random));
      });
  EXPECT_GT(counts.accepted, 10);
  EXPECT_GT(counts.refused, 1000);
}

}  // namespace
}  // namespace brood::nn
