#include "nn/export/c/plan.hpp"

#include <algorithm>
#include <map>

namespace brood::nn::c {
namespace {

using Kind = Layer::Kind;

/// Turns layers into steps, and folds each into its neighbour where that is exact.
class StepMaker {
 public:
  StepMaker(const Model& model, Plan& plan)
      : model_(model), plan_(plan), readers_(model.network.layers().size()) {
    for (const Layer& layer : model.network.layers()) {
      for (const LayerId source : layer.sources) readers_[source].push_back(&layer);
    }
    for (const Port& port : model.network.outputs()) readers_[port.layer].push_back(nullptr);
  }

  void add(const Layer& layer) { plan_.step_of.push_back(step_for(layer)); }

 private:
  StepId step_for(const Layer& layer) {
    switch (layer.kind) {
      case Kind::convolution:
      case Kind::depthwise:
      case Kind::dense:
        return add_linear(layer);
      case Kind::finish:
        return add_finish(layer);
      case Kind::scale: {
        ChannelMap map(layer.out.channels);
        std::copy_n(&model_.parameters.weights[layer.first_weight], layer.out.channels,
                    map.factors.begin());
        return add_map(layer, map);
      }
      case Kind::image:
      case Kind::add:
      case Kind::upsample:
      case Kind::softmax:
      case Kind::boxes:
      case Kind::values:
      case Kind::state:
      case Kind::subtract:
      case Kind::multiply:
      case Kind::fill:
      case Kind::mask:
      case Kind::gather:
        break;
    }
    return append(layer);
  }

  StepId append(const Layer& layer, Block block = {}) {
    const bool is_image = layer.kind == Kind::image;
    Step step{.layer = layer,
              .sources = {},
              .out = {.shape = layer.out,
                      .pitch = is_image ? layer.out.channels : padded(layer.out.channels)},
              .block = std::move(block)};
    for (const LayerId source : layer.sources) step.sources.push_back(plan_.step_of[source]);
    if (is_image && !has_only_linear_readers(static_cast<LayerId>(plan_.step_of.size())))
      step.pixel_factor = input_scale;
    plan_.steps.push_back(std::move(step));
    return static_cast<StepId>(plan_.steps.size()) - 1;
  }

  bool has_only_linear_readers(LayerId layer) const {
    return std::ranges::all_of(readers_[layer],
                               [](const Layer* reader) { return reader && reader->is_linear(); });
  }

  /// The step before `layer`, if it ends with its bias and nothing else reads it.
  Step* open_step_before(const Layer& layer) {
    const LayerId source = layer.sources.front();
    Step& step = plan_.steps[plan_.step_of[source]];
    const bool is_open = step.layer.is_linear() && step.block.activation == Activation::linear;
    return is_open && readers_[source].size() == 1 ? &step : nullptr;
  }

  StepId add_linear(const Layer& layer) {
    Block block = Block::of(layer, model_.parameters);
    const Step& before = plan_.steps[plan_.step_of[layer.sources.front()]];
    if (before.layer.kind == Kind::image && before.pixel_factor == 1) {
      for (float& weight : block.weights) weight *= input_scale;
    }
    const bool follows_map = open_step_before(layer) == &plan_.steps.back() &&
                             before.layer.kind == Kind::depthwise && before.layer.kernel == 1 &&
                             before.layer.stride == 1;
    if (layer.kind != Kind::dense || !follows_map) return append(layer, std::move(block));

    // A dense layer has no padding that offsets would spoil, so it takes the map's place.
    ChannelMap map(layer.in.channels);
    map.factors = before.block.weights;
    map.offsets = before.block.bias;
    block.fold_before(map);
    const std::vector<StepId> sources = before.sources;
    plan_.steps.pop_back();
    const StepId id = append(layer, std::move(block));
    plan_.steps[id].sources = sources;
    return id;
  }

  /// Where it cannot be folded, it is a depthwise convolution of one tap.
  StepId add_map(const Layer& layer, const ChannelMap& map) {
    if (Step* before = open_step_before(layer)) {
      before->block.fold_after(map);
      return plan_.step_of[layer.sources.front()];
    }
    return append(
        {.kind = Kind::depthwise, .sources = layer.sources, .in = layer.in, .out = layer.in},
        {.inputs = layer.in.channels,
         .outputs = layer.in.channels,
         .weights = map.factors,
         .bias = map.offsets});
  }

  StepId add_finish(const Layer& layer) {
    const StepId mapped = add_map(layer, folded_map(layer, model_.parameters));
    plan_.steps[mapped].block.activation = layer.finish.activation;
    if (layer.finish.pooling == Pooling::none) return mapped;
    const StepId pooled = append(layer);
    plan_.steps[pooled].sources = {mapped};
    return pooled;
  }

  const Model& model_;
  Plan& plan_;
  std::vector<std::vector<const Layer*>> readers_;  // Null stands for an output.
};

void add_borders(std::vector<Step>& steps) {
  for (const Step& step : steps) {
    const Layer& layer = step.layer;
    if (layer.kernel == 1) continue;
    Buffer& in = steps[step.sources.front()].out;
    for (const int side : {layer.in.height, layer.in.width}) {
      in.border_before = std::max(in.border_before, layer.padding_before(side));
      in.border_after = std::max(in.border_after, layer.padding_after(side));
    }
  }
}

/// Each buffer takes the first gap that is free until its last reader has run.
void place_buffers(Plan& plan, const Network& network) {
  const auto count = static_cast<StepId>(plan.steps.size());
  std::vector<StepId> last_reader(count);
  for (StepId id = 0; id < count; ++id) {
    for (const StepId source : plan.steps[id].sources) last_reader[source] = id;
  }
  for (const Port& port : network.outputs()) last_reader[plan.step_of[port.layer]] = count;

  std::map<std::size_t, StepId> in_use;  // By offset.
  for (StepId id = 0; id < count; ++id) {
    std::erase_if(in_use, [&](const auto& used) { return last_reader[used.second] < id; });
    Buffer& buffer = plan.steps[id].out;
    for (const auto& [offset, other] : in_use) {
      if (buffer.offset + buffer.size() <= offset) break;
      buffer.offset = offset + plan.steps[other].out.size();
    }
    in_use[buffer.offset] = id;
    plan.scratch_floats = std::max(plan.scratch_floats, buffer.offset + buffer.size());
  }
}

}  // namespace

Plan::Plan(const Model& model) {
  StepMaker maker(model, *this);
  for (const Layer& layer : model.network.layers()) maker.add(layer);
  add_borders(steps);
  place_buffers(*this, model.network);
}

}  // namespace brood::nn::c
