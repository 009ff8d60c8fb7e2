#include <gmock/gmock.h>

#include "common/files.hpp"
#include "common/process.hpp"
#include "nn/export/tflite/file.hpp"
#include "tests/nn/random_models.hpp"

namespace brood::nn {
namespace {

TEST(Tflite, TensorFlowGivesWhatTheForwardPassDoesWithOnlyWhatMicroHas) {
  const TemporaryFolder folder;
  std::vector<std::string> command{".conda/keras/bin/python", "tests/nn/run_tflite.py"};
  std::vector<Values> expected;
  Random random(1);
  constexpr int models = 80;
  for (int i = 0; i < models; ++i) {
    const Model floats = random_image_model(i / 2);
    const Model model = i % 2 == 0 ? floats : with_random_calibration(floats, random);
    const auto inputs = random_inputs(model.network, 8, random);
    expected.push_back(forward(model, inputs).at(0));
    command.push_back(folder.path() / fmt::format("{}.tflite", i));
    write_file(command.back(), tflite::file_of(model));
    write_file(folder.path() / fmt::format("{}.json", i), to_text(inputs));
  }
  const Json files = Json::parse(output_of(command));
  ASSERT_EQ(files.size(), models);
  int exact = 0;
  for (int i = 0; i < models; ++i) {
    EXPECT_EQ(files[i]["description"], random_image_model(0).description);
    EXPECT_EQ(files[i]["shape"].size(), i / 2 % 2 == 0 ? 2 : 3);
    for (const char* kernels : {"xnnpack", "reference"}) {
      const double error = mean_relative_error(files[i][kernels], expected[i]);
      // TFLite rounds sums and means otherwise, and so do its reference convolutions.
      EXPECT_LT(error, i % 2 == 0 ? 1e-4 : 0.02) << i << kernels;
      exact += i % 2 == 1 && error < 1e-4 ? 1 : 0;
    }
  }
  EXPECT_GT(exact, models / 4);
}

}  // namespace
}  // namespace brood::nn
