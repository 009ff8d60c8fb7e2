#include <sstream>

#include "datasets/images/image.hpp"
#include "nn/forward.hpp"
#include "tasks/contract/families/convolutional.hpp"
#include "tasks/time_series/graphs/graph.hpp"
#include "tasks/time_series/time_series.hpp"
#include "tasks/time_series/use/use.hpp"
#include "tests/errors.hpp"

namespace brood::series {
namespace {

/// Among the test rows, each column misses a few readings, and x has a gap.
std::string x_at(int second) {
  const bool is_missing = second == 345 || (second >= 360 && second < 370);
  return is_missing ? "" : fmt::to_string(second % 7 + second % 3);
}
std::string y_at(int second) {
  if (second == 371 || (second >= 380 && second < 385)) return "NaN";
  return fmt::to_string(second == 250 ? 900 : second % 11);
}

/// An untrained model of a study with two outputs, and what that study reports on its test.
class ExportedForecaster : public testing::Test {
 protected:
  ExportedForecaster() {
    std::string text = "time,x,y\n";
    for (int second = 0; second < 400; ++second) {
      if (second / 5 != 30) text += fmt::format("{},{},{}\n", second, x_at(second), y_at(second));
    }
    write_file(file, text);
    const ProblemKind kind = problem_kind();
    const Json settings = resolve(kind.settings, {{"outputs", {"y", "x"}}, {"horizon", 2}});
    const Data data = kind.load_data(settings, file, {});
    const DataFiles files{.training = folder.path() / "training", .test = folder.path() / "test"};
    write_file(files.training, data.training);
    write_file(folder.path() / "test", data.test);
    const auto problem = kind.make(settings, data.summary);
    Random random(1);
    Graph graph = Graph::from(problem->mutate(problem->random(random), 40, random));
    std::vector<float> weights = graph.weights();
    for (float& weight : weights) weight += static_cast<float>(random.uniform(-0.3, 0.3));
    graph.set_weights(weights);
    const Genome genome = graph.to_json();
    reported = problem->as<WeightsProblem>()->test_metrics(genome, files);

    // NOLINTNEXTLINE(bugprone-unchecked-optional-access)
    const nn::Model plain = *problem->as<WeightsProblem>()->model_of(genome, files);
    const nn::Network& network = plain.network;
    const std::int64_t state = network.layers()[network.inputs().at(1).layer].out.channels;
    model = {.name = "m",
             .description = plain.description,
             .inputs = {{2}, {state}},
             .outputs = {{2}, {state}},
             .run = {},
             .run_doubles = [=](const auto& inputs, auto) {
               return nn::forward_doubles(plain, inputs);
             }};
  }

  EvaluateRequest request(std::optional<Split> split) const {
    return {.data = file, .split = split, .all = false, .threshold = {}, .mistakes = {}};
  }

  TemporaryFolder folder;
  fs::path file = folder.path() / "log.csv";
  Json reported;
  RunnableModel model;
};

TEST_F(ExportedForecaster, ItScoresOnTheTestSplitWhatItsStudyReports) {
  const Json found = evaluate(model, request(Split::test)).json;
  for (const char* metric : {"mse", "persistence_mse", "linear_mse"}) {
    const double expected = reported.at(metric);
    EXPECT_NEAR(found.at(metric), expected, 1e-4 * expected) << metric;
    EXPECT_LT(found["intervals"][metric][0], expected);
    EXPECT_GT(found["intervals"][metric][1], expected);
  }
  for (const char* metric : {"gain", "gain_low", "gain_high", "mae_of_x", "baseline_rmse_of_x"})
    EXPECT_NEAR(found.at(metric), reported.at(metric), 1e-4 * found["mse"].get<double>()) << metric;
}

TEST_F(ExportedForecaster, AFileIsScoredWholeAndItsWorstStretchIsDrawnFirst) {
  EvaluateRequest whole = request({});
  whole.mistakes = folder.path();
  EXPECT_EQ(evaluate(model, whole).json["forecasts"], 395 - 5 - 3 * 2);
  EXPECT_EQ(read_image(folder.path() / "01-log.csv-rows-153-252.png").channels, 3);
}

TEST_F(ExportedForecaster, NoForecastIsPrintedForTheRowsJustAfterAGap) {
  std::ostringstream out;
  predict(model, {.paths = {file}, .resize = false, .threshold = {}, .draw = {}}, out);
  for (const int row : {3, 150, 151, 152, 153, 360, 361, 367, 368, 397})
    EXPECT_EQ(out.str().find(fmt::format("csv,{},", row)) == std::string::npos,
              row == 151 || row == 152 || row == 361 || row == 367)
        << row;
}

}  // namespace
}  // namespace brood::series
