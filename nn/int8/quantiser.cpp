#include "nn/int8/quantiser.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "common/errors.hpp"
#include "nn/int8/integer_model.hpp"
#include "nn/int8/step_rows.hpp"

namespace brood::nn {
namespace {

using ByChannel = Eigen::Array<float, 1, Eigen::Dynamic>;

/// What a step gave for the calibration's images. Each range includes 0, which a grid must hold.
struct Spread {
  ByChannel low;
  ByChannel high;
  ByChannel mean;
};

std::vector<Spread> spreads_of(const Steps& steps, const std::vector<Block>& blocks,
                               std::span<const std::uint8_t> pixels) {
  std::vector<Spread> spreads;
  for (const Step& step : steps.all) {
    const ByChannel zeros = ByChannel::Zero(step.layer.out.channels);
    spreads.push_back({zeros, zeros, zeros});
  }
  std::vector<Rows> values(steps.all.size());
  const std::vector<float> inputs(pixels.begin(), pixels.end());
  for (const RowsView& batch : batches_of(inputs, steps)) {
    const float share = static_cast<float>(batch.size()) / static_cast<float>(inputs.size());
    for (StepId id = 0; id < steps.size(); ++id) {
      Rows& rows = values[id] =
          id == 0 ? band_of(steps[0].layer, batch) : run_step(steps[id], blocks[id], values);
      if (steps[id].clip != Activation::linear) rows = rows.max(0);
      if (steps[id].clip == Activation::hard_sigmoid) rows = rows.min(1);
      auto& [low, high, mean] = spreads[id];
      ByChannel total = ByChannel::Zero(rows.cols());
      for (const auto row : rows.rowwise()) {
        low = low.min(row);
        high = high.max(row);
        total += row;
      }
      if (!total.allFinite()) throw Error("the model gives numbers that are not finite");
      mean += total * (share / static_cast<float>(rows.rows()));
    }
  }
  return spreads;
}

/// `function` is what reads the values. The grid ends where that function is flat.
Grid grid_over(float low, float high, Activation function = Activation::linear) {
  if (function != Activation::linear)
    low = std::max(low, function == Activation::tanh ? -4.0F : -12.0F);
  if (function == Activation::tanh) high = std::min(high, 4.0F);
  if (function == Activation::sigmoid) high = std::min(high, 12.0F);
  // Any grid suits a tensor that was always 0, but runtimes refuse scales that lie far apart.
  const float scale = (high - low < 1e-6F ? 1 : high - low) / top_level;
  return {.scale = scale, .zero = static_cast<int>(std::lround(-low / scale))};
}

class Quantiser {
 public:
  Quantiser(const Model& model, std::span<const std::uint8_t> pixels)
      : result_{.steps = Steps(model.network)}, readers_(steps().all.size()) {
    for (StepId id = 0; id < steps().size(); ++id) {
      blocks_.push_back(steps()[id].layer.is_linear() ? steps()[id].block(model) : Block());
      for (const StepId source : steps()[id].sources) readers_[source].push_back(id);
    }
    spreads_ = spreads_of(steps(), blocks_, pixels);
    for (StepId id = 0; id < steps().size(); ++id) result_.integers.push_back(integers_for(id));
    const StepId last = steps().outputs.front();
    if (has_own_grids(last)) return;
    result_.output_grids.assign(steps()[last].layer.out.channels, result_.integers[last].grid);
  }

  IntegerModel take() && { return std::move(result_); }

 private:
  const Steps& steps() const { return result_.steps; }
  Grid grid_of(StepId id) const { return result_.integers[id].grid; }

  bool has_own_grids(StepId id) const {
    return id == steps().outputs.front() && readers_[id].empty() && steps()[id].layer.is_linear() &&
           steps()[id].clip == Activation::linear;
  }

  IntegerStep integers_for(StepId id) {
    const Step& step = steps()[id];
    if (step.layer.kind == Layer::Kind::image) return {};
    if (step.pools() || step.layer.kind == Layer::Kind::upsample)
      return {.grid = grid_of(step.sources.front())};
    if (step.layer.is_linear()) return linear_step(id);
    return step.layer.kind == Layer::Kind::add ? sum_step(id) : table_step(id);
  }

  Grid choose_grid(StepId id) const {
    if (steps()[id].clip == Activation::hard_sigmoid) return grid_over(0, 1);
    const std::vector<StepId>& readers = readers_[id];
    return grid_over(spreads_[id].low.minCoeff(), spreads_[id].high.maxCoeff(),
                     readers.size() == 1 ? steps()[readers.front()].layer.finish.activation
                                         : Activation::linear);
  }

  /// They have a margin, since an output that saturates is wrong for good.
  void choose_output_grids(StepId id) {
    const auto& [low, high, mean] = spreads_[id];
    const std::optional<Layer>& decoding = steps().decoding;
    for (int channel = 0; channel < steps()[id].layer.out.channels; ++channel) {
      const float margin = 0.1F * (high[channel] - low[channel]);
      Activation function = decoding ? decoding->finish.activation : Activation::linear;
      if (steps().decodes_boxes() && channel >= 4) function = Activation::sigmoid;
      result_.output_grids.push_back(
          grid_over(low[channel] - margin, high[channel] + margin, function));
    }
  }

  IntegerStep linear_step(StepId id) {
    const StepId source = steps()[id].sources.front();
    const bool is_depthwise = steps()[id].layer.kind == Layer::Kind::depthwise;
    IntegerStep integers{.grid = choose_grid(id), .block = std::move(blocks_[id])};
    Block& block = integers.block;
    if (has_own_grids(id)) {
      // The step then gives each channel in levels of its own grid, less those of the common zero.
      choose_output_grids(id);
      integers.grid = {.scale = 1, .zero = 128};
      ChannelMap to_levels(block.outputs);
      for (int output = 0; const auto [scale, zero] : result_.output_grids) {
        to_levels.factors[output] = 1 / scale;
        to_levels.offsets[output++] = static_cast<float>(zero - integers.grid.zero);
      }
      block.fold_after(to_levels);
    }

    const float source_scale = grid_of(source).scale;
    const ByChannel& means = spreads_[source].mean;
    for (std::size_t output = 0; output < block.bias.size(); ++output) {
      float most = 0;
      for (std::size_t i = output; i < block.weights.size(); i += block.outputs)
        most = std::max(most, std::abs(block.weights[i]));
      // A channel with next to no weights gets a coarser scale, so that its bias stays exact.
      constexpr float most_bias = 1 << 23;
      constexpr float least_multiplier = 1e-9F;
      float& bias = block.bias[output];
      const float scale = std::max({most / top_weight, std::abs(bias) / source_scale / most_bias,
                                    least_multiplier * integers.grid.scale / source_scale});
      for (std::size_t i = output; i < block.weights.size(); i += block.outputs) {
        const float rounded = std::rint(block.weights[i] / scale);
        // Rounding a weight moves the channel's mean, and the bias moves it back.
        const auto input =
            static_cast<Eigen::Index>(is_depthwise ? output : i / block.outputs % block.inputs);
        bias += (std::exchange(block.weights[i], rounded) - rounded * scale) * means[input];
      }
      bias = std::rint(bias / (source_scale * scale));
      integers.weight_scales.push_back(scale);
      integers.multipliers.push_back(source_scale * scale / integers.grid.scale);
    }
    return integers;
  }

  /// Its weights have 14 bits, so that its totals are exact in floats.
  IntegerStep sum_step(StepId id) {
    const Grid grid = choose_grid(id);
    const float first = grid_of(steps()[id].sources.front()).scale / grid.scale;
    const float second = grid_of(steps()[id].sources.back()).scale / grid.scale;
    const float unit = std::ldexp(1.0F, std::ilogb(std::max(first, second)) - 13);
    return {.grid = grid,
            .multipliers = {unit},
            .sum_weights = {static_cast<int>(std::lround(first / unit)),
                            static_cast<int>(std::lround(second / unit))}};
  }

  IntegerStep table_step(StepId id) {
    const Grid in = grid_of(steps()[id].sources.front());
    const Grid out = choose_grid(id);
    Rows inputs(1, top_level + 1);
    for (int level = 0; level <= top_level; ++level)
      inputs(0, level) = in.scale * static_cast<float>(level - in.zero);
    const Rows outputs = activated(inputs, steps()[id].layer.finish.activation);
    const Rows levels =
        ((outputs / out.scale).rint() + static_cast<float>(out.zero)).max(0).min(top_level);
    return {.grid = out, .table = {levels.data(), levels.data() + levels.size()}};
  }

  IntegerModel result_;
  std::vector<std::vector<StepId>> readers_;
  std::vector<Block> blocks_;
  std::vector<Spread> spreads_;
};

bool has_integer_form(const Step& step) {
  switch (step.layer.kind) {
    case Layer::Kind::image:
    case Layer::Kind::convolution:
    case Layer::Kind::depthwise:
    case Layer::Kind::dense:
    case Layer::Kind::finish:
    case Layer::Kind::add:
    case Layer::Kind::upsample:
    case Layer::Kind::scale:
      return true;
    case Layer::Kind::softmax:
    case Layer::Kind::boxes:
    case Layer::Kind::values:
    case Layer::Kind::state:
    case Layer::Kind::subtract:
    case Layer::Kind::multiply:
    case Layer::Kind::fill:
    case Layer::Kind::mask:
    case Layer::Kind::gather:
      break;
  }
  return false;
}

}  // namespace

std::optional<std::string> int8_obstacle(const Network& network) {
  if (network.layers().front().kind != Layer::Kind::image) return "it takes no image";
  if (network.outputs().size() != 1) return "it has several outputs";
  for (const Steps steps(network); const Step& step : steps.all) {
    if (!has_integer_form(step))
      return fmt::format("it has a layer of the kind {} inside", Layer::name_of(step.layer.kind));
  }
  return std::nullopt;
}

Model quantised(Model model, std::span<const std::uint8_t> pixels) {
  check(model);
  if (const auto obstacle = int8_obstacle(model.network))
    throw Misuse("this model has no form in int8, as {}", *obstacle);
  if (pixels.empty() || pixels.size() % model.network.input().size() != 0)
    throw Error("calibration takes at least one whole image of the model's size");
  model.int8 = std::make_shared<const IntegerModel>(Quantiser(model, pixels).take());
  return model;
}

}  // namespace brood::nn
