#include <ATen/ops/_fused_adamw.h>
#include <ATen/ops/full.h>
#include <ATen/ops/linear.h>
#include <gmock/gmock.h>

#include "nn/export/onnx.hpp"
#include "nn/forward.hpp"
#include "nn/runtime/onnx_session.hpp"
#include "nn/training/ranks/partition.hpp"
#include "tasks/images/digits/model.hpp"
#include "tasks/time_series/machine/machine.hpp"
#include "tasks/time_series/machine/training.hpp"
#include "tasks/time_series/model/model.hpp"
#include "tests/autograd.hpp"
#include "tests/tasks/time_series/graphs.hpp"

namespace brood::series {
namespace {

class EachCell : public testing::TestWithParam<Cell> {
 protected:
  Random random{static_cast<std::uint64_t>(GetParam())};
};

TEST_P(EachCell, HasTheLossAndTheGradientOfAutograd) {
  for (const int outputs : {1, 2}) {
    const Graph graph = grown_graph(3, outputs, 5, {GetParam()}, random);
    const Program program(graph);
    ASSERT_GT(std::ranges::count(program.steps, GetParam(), &Program::Step::cell), 1);
    const Batch batch = first_batch(random_recording(1234, 3, outputs, random));
    const auto [loss, expected] = AutogradGraph(graph).learn(batch);
    Machine machine(program);
    EXPECT_NEAR(machine.forward(batch) / batch.scored_rows / outputs, loss, 1e-4 * loss);
    const std::vector<float> gradient = machine.gradient(batch);
    for (std::size_t i = 0; i < expected.size(); ++i)
      EXPECT_NEAR(gradient.at(i), expected[i], 1e-6 + 2e-3 * std::abs(expected[i])) << i;
  }
}

TEST_P(EachCell, ForecastsInOnnxRuntimeAsInTheMachine) {
  const Graph graph = grown_graph(2, 2, 5, {GetParam()}, random);
  const Columns columns{.inputs = {{"a", 10, 2}, {"b", -3, 0.5}},
                        .outputs = {{"b", 1, 0.1, 0.2}, {"c", -1, 7, 3}}};
  const Recording recording = random_recording(170, 2, 2, random);
  const std::vector<float> expected = run_through(Program(graph), recording, recording.rows);
  const nn::OnnxSession model(nn::to_onnx(model_of(graph, columns, Json::object())), "the model");
  std::vector<float> state(model.inputs().at(1).at(1));
  for (std::int64_t step = -warm_up; step < recording.rows; ++step) {
    const auto row = std::span(recording.inputs).subspan(2 * std::max<std::int64_t>(step, 0));
    const auto results = model.run({{10 + 2 * row[0], -3 + row[1] / 2}, state}, 1);
    state = results[1];
    for (std::size_t i = 0; step >= 0 && i < 2; ++i)
      ASSERT_NEAR(results[0][i], columns.unscaled(i, expected[2 * step + i], row), 1e-3) << step;
  }
}

INSTANTIATE_TEST_SUITE_P(Cells, EachCell, testing::ValuesIn(all_cells),
                         [](const auto& test) { return std::string(kind_of(test.param).name); });

TEST(Partition, LearnsAsAutogradAndAdamWDoAndExportsWhatItPredicts) {
  using nn::ranks::Partition;
  const digits::Perceptron network{.hidden = {7, 5}};
  const digits::Widths widths = network.widths({2, 3, 1}, 3);
  nn::ranks::Ranks alone;
  Partition partition(widths, 2, 1, alone);
  std::vector<at::Tensor> weights;
  for (std::size_t layer = 1; layer < widths.size(); ++layer) {
    const auto table = partition.table(layer, Partition::weights);
    weights.push_back(nn::tensor_of({table.begin(), table.end()}).view({widths[layer], -1}));
  }
  std::vector<at::Tensor> means;
  std::vector<at::Tensor> squares;
  for (const at::Tensor& w : weights) {
    means.push_back(at::zeros(w.sizes()));
    squares.push_back(at::zeros(w.sizes()));
  }
  nn::Updates updates(nn::Optimizer::adam, 0.1);
  Random random(1);
  const std::vector<std::uint8_t> labels{0, 2, 1, 2};
  std::vector<std::uint8_t> pixels(24);
  for (int step = 1; step <= 4; ++step) {
    for (std::uint8_t& pixel : pixels) pixel = random.below(256);
    at::Tensor x = nn::tensor_of({pixels.begin(), pixels.end()}).view({4, 6}) / 255;
    for (at::Tensor& w : weights) {
      w = w.detach().requires_grad_();
      x = at::linear(x.relu(), w.slice(1, 0, -1), w.select(1, -1));
    }
    const at::Tensor places =
        nn::tensor_of({labels.begin(), labels.end()}).to(at::kLong).view({4, 1});
    const at::Tensor loss = -x.log_softmax(1).gather(1, places).mean();
    const auto gradients = torch::autograd::grad({loss}, weights);
    EXPECT_NEAR(partition.learn(pixels, labels, updates.next(0.01)), loss.item<float>(), 1e-5);
    for (std::size_t i = 0; i < weights.size(); ++i) {
      // libtorch adds its epsilon after the bias correction, and Keras before it.
      const double epsilon = nn::optimizer_epsilon / std::sqrt(1 - std::pow(0.999, step));
      at::_fused_adamw_({weights[i].detach()}, {gradients[i].contiguous()}, {means[i]},
                        {squares[i]}, {}, {at::full({}, step, at::kFloat)}, 0.01, 0.9, 0.999, 0.1,
                        epsilon, false, false);
    }
  }
  std::vector<float> expected;
  std::vector<float> learned;
  for (std::size_t i = 0; i < weights.size(); ++i) {
    std::ranges::copy(nn::values_of(weights[i]), std::back_inserter(expected));
    std::ranges::copy(partition.table(i + 1, Partition::weights), std::back_inserter(learned));
  }
  EXPECT_THAT(learned, testing::Pointwise(testing::FloatNear(1e-5), expected));
  const nn::Model model = digits::model_of(network, learned, {2, 3, 1}, {"a", "b", "c"});
  EXPECT_THAT(nn::forward(model, pixels),
              testing::Pointwise(testing::FloatNear(1e-5), partition.predict(pixels)));
}

}  // namespace
}  // namespace brood::series
