#include "nn/steps.hpp"

#include <algorithm>
#include <ranges>

namespace brood::nn {
namespace {

bool is_clip(Activation activation) {
  return activation == Activation::relu || activation == Activation::hard_sigmoid;
}

ChannelMap map_of(const Model& model, LayerId id) {
  const Layer& layer = model.network.layers()[id];
  if (layer.kind == Layer::Kind::finish) return folded_map(layer, model.parameters);
  ChannelMap map(layer.out.channels, input_scale);
  if (layer.kind == Layer::Kind::scale) {
    std::copy_n(&model.parameters.weights[layer.first_weight], layer.out.channels,
                map.factors.begin());
  }
  return map;
}

/// Turns layers into steps, and folds each into its neighbour where that is exact.
class StepMaker {
 public:
  explicit StepMaker(const Network& network) : layers_(network.layers()), readers_(layers_.size()) {
    for (const Layer& layer : layers_) {
      for (const LayerId source : layer.sources) readers_[source].push_back(&layer);
    }
    for (const Port& port : network.outputs()) readers_[port.layer].push_back(nullptr);
    for (LayerId id = 0; id <= network.last(); ++id) step_of.push_back(step_for(id));
  }

  std::vector<Step> steps;
  std::vector<StepId> step_of;  // For each layer, the step that leaves its values.

 private:
  using Kind = Layer::Kind;

  StepId step_for(LayerId id) {
    const Layer& layer = layers_[id];
    switch (layer.kind) {
      case Kind::image:
        return add_image(id);
      case Kind::convolution:
      case Kind::depthwise:
      case Kind::dense:
        return add_linear(layer);
      case Kind::finish:
        return add_finish(id);
      case Kind::scale:
        return add_map(id);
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
    return append(step_reading_sources(layer));
  }

  Step step_reading_sources(const Layer& layer) const {
    Step step{.layer = layer};
    for (const LayerId source : layer.sources) step.sources.push_back(step_of[source]);
    for (Element& element : step.layer.elements) element.layer = step_of[element.layer];
    return step;
  }

  StepId append(Step step) {
    steps.push_back(std::move(step));
    return static_cast<StepId>(steps.size()) - 1;
  }

  StepId append_map(StepId source, LayerId map) {
    const Layer& read = steps[source].layer;
    return append({.layer = {.kind = Kind::depthwise, .in = read.out, .out = read.out},
                   .sources = {source},
                   .only_maps = true,
                   .maps_after = {map}});
  }

  /// Linear layers take the input's scale into their weights. For other readers it is a step.
  StepId add_image(LayerId id) {
    const StepId image = append({.layer = layers_[id]});
    const auto is_linear = [](const Layer* reader) { return reader && reader->is_linear(); };
    return std::ranges::all_of(readers_[id], is_linear) ? image : append_map(image, id);
  }

  /// The step before `layer`, if nothing else reads that step and no clip ends it yet.
  Step* open_step_before(const Layer& layer) {
    const LayerId source = layer.sources.front();
    Step& step = steps[step_of[source]];
    return step.clip == Activation::linear && readers_[source].size() == 1 ? &step : nullptr;
  }

  StepId add_linear(const Layer& layer) {
    Step step = step_reading_sources(layer);
    const Step& before = steps[step.sources.front()];
    if (before.layer.kind == Kind::image) step.maps_before = {layer.sources.front()};
    // A dense layer has no padding that offsets would spoil, so it takes the place of a map.
    if (layer.kind == Kind::dense && before.only_maps && open_step_before(layer) == &steps.back()) {
      step.maps_before = before.maps_after;
      step.sources = before.sources;
      steps.pop_back();
    }
    return append(std::move(step));
  }

  StepId add_map(LayerId id) {
    const StepId source = step_of[layers_[id].sources.front()];
    Step* before = open_step_before(layers_[id]);
    if (before == nullptr || !before->layer.is_linear()) return append_map(source, id);
    before->maps_after.push_back(id);
    return source;
  }

  StepId add_finish(LayerId id) {
    const Layer& layer = layers_[id];
    const auto [affine, activation, pooling, dropout] = layer.finish;
    const bool has_function = activation != Activation::linear && !is_clip(activation);
    const bool has_own_step = has_function || pooling != Pooling::none;
    const Step* before = open_step_before(layer);
    const bool ends_sum = before != nullptr && before->layer.kind == Kind::add &&
                          activation != Activation::hard_sigmoid;
    StepId last = step_of[layer.sources.front()];
    const bool needs_no_map = ends_sum || (has_own_step && !is_clip(activation));
    if (affine != Affine::none || !needs_no_map) last = add_map(id);
    if (is_clip(activation)) steps[last].clip = activation;

    const auto append_part = [&](Finish part, Shape out) {
      last = append({.layer = {.kind = Kind::finish, .in = layer.in, .out = out, .finish = part},
                     .sources = {last}});
    };
    if (has_function) append_part({.activation = activation}, layer.in);
    if (pooling != Pooling::none) append_part({.pooling = pooling}, layer.out);
    return last;
  }

  const std::vector<Layer>& layers_;
  std::vector<std::vector<const Layer*>> readers_;  // Null stands for an output.
};

}  // namespace

Block Step::block(const Model& model) const {
  const int channels = layer.out.channels;
  Block block = only_maps ? Block{.inputs = channels,
                                  .outputs = channels,
                                  .weights = std::vector<float>(channels, 1),
                                  .bias = std::vector<float>(channels)}
                          : Block::of(layer, model.parameters);
  for (const LayerId map : maps_before | std::views::reverse) block.fold_before(map_of(model, map));
  for (const LayerId map : maps_after) block.fold_after(map_of(model, map));
  return block;
}

Steps::Steps(const Network& network) {
  StepMaker maker(network);
  all = std::move(maker.steps);
  for (const Port& port : network.outputs()) outputs.push_back(maker.step_of[port.layer]);
  if (all.front().layer.kind != Layer::Kind::image || outputs != std::vector{size() - 1}) return;
  const Step& last = all.back();
  const Layer::Kind kind = last.layer.kind;
  if (kind == Layer::Kind::softmax || kind == Layer::Kind::boxes ||
      (kind == Layer::Kind::finish && !last.pools())) {
    decoding = last.layer;
    outputs = last.sources;
    all.pop_back();
  }
}

}  // namespace brood::nn
