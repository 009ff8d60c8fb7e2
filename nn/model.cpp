#include "nn/model.hpp"

#include <algorithm>

#include "common/errors.hpp"

namespace brood::nn {
namespace {

bool has_origins_for(const Doubles& doubles, const Network& network) {
  const Layer& input = network.layers().front();
  const Layer& output = network.layers()[network.outputs().front().layer];
  return input.kind == Layer::Kind::values && output.flat &&
         network.outputs().front().name != next_state_name &&
         doubles.input_origins.size() == input.out.size() &&
         doubles.output_origins.size() == output.out.size() &&
         std::ranges::max(doubles.output_origins, {}, &Doubles::OutputOrigin::input).input <
             input.out.channels;
}

}  // namespace

void check(const Model& model) {
  const Network& network = model.network;
  if (network.outputs().empty()) throw Error("the model has no output");
  if (std::ranges::count(network.layers(), Layer::Kind::state, &Layer::kind) !=
      std::ranges::count(network.outputs(), next_state_name, &Port::name))
    throw Error("the model needs both a state and an output `{}`, or neither", next_state_name);
  if (network.layers().front().has_band() &&
      (network.outputs().size() > 1 || network.inputs().size() > 1))
    throw Error("the model reads a band of its image, so it can have no further input or output");
  const auto& [weights, statistics] = model.parameters;
  if (weights.size() != network.weight_count() || statistics.size() != network.statistic_count()) {
    throw Error("the model has {} weights and {} statistics, but its layers take {} and {}",
                weights.size(), statistics.size(), network.weight_count(),
                network.statistic_count());
  }
  if (model.doubles && !has_origins_for(*model.doubles, network))
    throw Error("the origins of the model's doubles do not fit its first input and output");
  constexpr std::size_t most_values = 1 << 28;
  constexpr std::int64_t most_macs = 100'000'000'000;
  if (network.value_count() > most_values || network.macs() > most_macs) {
    throw Error("the model is too large: for one input, the limits are {} values and {} MACs",
                most_values, most_macs);
  }
}

void append_weights(Model& model, std::span<const float> weights) {
  std::vector<float>& all = model.parameters.weights;
  all.insert(all.end(), weights.begin(), weights.end());
}

LayerId add_dense(Model& model, LayerId source, std::span<const float> weights) {
  const std::size_t units = weights.size() / model.network.shape_of(source).size();
  append_weights(model, weights);
  return model.network.dense(source, static_cast<int>(units));
}

LayerId add_bias(Model& model, LayerId source, std::span<const float> biases,
                 Activation activation) {
  append_weights(model, biases);
  return model.network.finish(source, {.affine = Affine::bias, .activation = activation});
}

LayerId add_scale(Model& model, LayerId source, std::span<const float> factors) {
  append_weights(model, factors);
  return model.network.scale(source);
}

}  // namespace brood::nn
