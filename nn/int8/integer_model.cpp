#include "nn/int8/integer_model.hpp"

#include "nn/int8/step_rows.hpp"

namespace brood::nn {
namespace {

/// Values are held as levels above their grid's zero, so that padding is 0. They are whole numbers
/// in floats, whose sums are exact up to 2^24.
Rows run_integer_step(const IntegerModel& model, StepId id, const std::vector<Rows>& earlier) {
  const Step& step = model.steps[id];
  const IntegerStep& integers = model.integers[id];
  const auto zero = static_cast<float>(integers.grid.zero);
  const Rows& in = earlier[step.sources.front()];
  if (!integers.table.empty()) {
    const int input_zero = model.integers[step.sources.front()].grid.zero;
    return in.unaryExpr([&](float value) {
      return static_cast<float>(integers.table[static_cast<int>(value) + input_zero]) - zero;
    });
  }
  if (step.layer.kind == Layer::Kind::add) {
    const auto [first, second] = integers.sum_weights;
    const auto totals =
        in * static_cast<float>(first) + earlier[step.sources.back()] * static_cast<float>(second);
    return (totals * integers.multipliers.front()).rint().max(-zero).min(top_level - zero);
  }
  Rows out = run_step(step, integers.block, earlier);
  if (!step.layer.is_linear()) return (out + zero).rint() - zero;  // A mean lies between levels.
  for (auto row : out.rowwise()) row *= RowView(integers.multipliers.data(), out.cols());
  out = out.rint().max(-zero).min(top_level - zero);
  return out;
}

Rows decoded(const Steps& steps, Rows values) {
  if (!steps.decoding) return values;
  const Layer& layer = *steps.decoding;
  if (layer.kind == Layer::Kind::boxes) return run_boxes(layer, steps[0].layer.in, values);
  if (layer.kind == Layer::Kind::softmax) return run_softmax(std::move(values));
  return activated(std::move(values), layer.finish.activation);
}

}  // namespace

std::vector<float> IntegerModel::run(std::span<const float> pixels) const {
  std::vector<float> outputs;
  std::vector<Rows> values(steps.all.size());
  const StepId last = steps.outputs.front();
  for (const RowsView& batch : batches_of(pixels, steps)) {
    values[0] = band_of(steps[0].layer, batch).max(0).min(top_level).rint();
    for (StepId id = 1; id < steps.size(); ++id) values[id] = run_integer_step(*this, id, values);
    Rows real = std::move(values[last]);
    for (Eigen::Index channel = 0; const auto [scale, zero] : output_grids) {
      auto column = real.col(channel++);
      column = (column + static_cast<float>(integers[last].grid.zero - zero)) * scale;
    }
    real = decoded(steps, std::move(real));
    outputs.insert(outputs.end(), real.data(), real.data() + real.size());
  }
  return outputs;
}

}  // namespace brood::nn
