#include "nn/training/fused/pixel_lanes/convolution.hpp"

#include <algorithm>

namespace brood::nn::fused::pixel_lanes {
namespace {

int group_for(LayerId id, Layout& layout) {
  constexpr std::size_t floats_in_cache = 120'000;
  const Layer& layer = layout.layer(id);
  const std::size_t planes = phase_count(layer.stride) * layer.in.channels + layer.out.channels;
  const auto fitting = static_cast<int>(floats_in_cache / planes / layout.grids.of(layer.out).size);
  const int largest = std::clamp(fitting, 1, layout.largest_group(id));
  // Groups of equal size leave no short one at the end.
  const int groups = (layout.batch_size + largest - 1) / largest;
  return (layout.batch_size + groups - 1) / groups;
}

}  // namespace

Convolution::Convolution(LayerId id, Layout& layout, StoredLayer& output)
    : layer_(layout.layer(id)),
      grid_(layout.grids.of(layer_.out)),
      output_(output),
      group_size_(group_for(id, layout)),
      steps_(steps_into(layer_, layout, {group_size_, layout.arena})) {}

void Convolution::forward(const Engine::Pass& pass) {
  load_forward_weights(&pass.parameters.weights[layer_.first_weight]);
  for (int first = 0; first < pass.batch.size(); first += group_size_) {
    const Part group{.first_sample = first,
                     .samples = std::min(group_size_, pass.batch.size() - first)};
    const Planes out = forward_group(pass, group);
    for (int channel = 0; channel < layer_.out.channels; ++channel)
      output_.store(group.in(channel), out[channel]);
  }
  output_.settle(pass);
}

void Convolution::backward(const Engine::Pass& pass, std::span<float> gradients) {
  output_.settle_gradients(pass.batch.size(), gradients);
  load_backward_weights(&pass.parameters.weights[layer_.first_weight]);
  for (int first = 0; first < pass.batch.size(); first += group_size_)
    backward_group(
        pass, {.first_sample = first, .samples = std::min(group_size_, pass.batch.size() - first)},
        gradients);
}

}  // namespace brood::nn::fused::pixel_lanes
