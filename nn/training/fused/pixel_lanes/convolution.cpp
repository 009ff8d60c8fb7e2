#include "nn/training/fused/pixel_lanes/convolution.hpp"

#include <algorithm>

#include "nn/training/fused/kernels.hpp"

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
      phases_(phase_count(layer_.stride)),
      group_(group_for(id, layout)),
      reads_image_(layout.layer(layer_.sources.front()).kind == Layer::Kind::image),
      steps_(steps_into(layer_, layout, {group_, layout.arena})),
      backward_(reads_image_ ? 0 : phases_) {
  const int inputs = layer_.in.channels;
  const int outputs = layer_.out.channels;
  if (layer_.kernel == 1 && layer_.stride == 1) {
    // The products read across no margin, so all such layers can work in the same memory. On the
    // way back, each channel's values take the place of the gradient of the channel before it.
    out_ = Planes::borrow(layout.arena, grid_, group_, outputs + inputs + 1);
    in_ = out_.from(outputs);
    in_gradient_ = in_.from(1);
  } else {
    out_ = Planes::make(layout.arena, grid_, group_, outputs);
    in_ = Planes::make(layout.arena, grid_, group_, phases_ * inputs);
    in_gradient_ = Planes::make(layout.arena, grid_, group_, reads_image_ ? 0 : phases_ * inputs);
  }
  for (const Tap& tap : taps_of(layer_, grid_)) {
    const auto weight = [&](int output_channel, int input) {
      return (output_channel * layer_.taps() + tap.index) * inputs + input;
    };
    for (int input = 0; input < inputs; ++input) {
      forward_.starts.push_back(in_[input * phases_ + tap.phase] - in_[0] + tap.shift);
      for (int channel = 0; channel < outputs; ++channel)
        forward_.weights.push_back(weight(channel, input));
    }
    for (int channel = 0; !reads_image_ && channel < outputs; ++channel) {
      Product& product = backward_[tap.phase];
      product.starts.push_back(out_[channel] - out_[0] - tap.shift);
      for (int input = 0; input < inputs; ++input)
        product.weights.push_back(weight(channel, input));
    }
  }
}

void Convolution::load_factors(Product& product, const Parameters& parameters) const {
  const float* const weights = &parameters.weights[layer_.first_weight];
  product.factors.resize(product.weights.size());
  std::ranges::transform(product.weights, product.factors.begin(),
                         [&](std::uint32_t index) { return weights[index]; });
}

void Convolution::compute_inputs(const Engine::Pass& pass, int first_sample, int samples) {
  for (int channel = 0; channel < layer_.in.channels; ++channel)
    steps_->forward(pass, {channel, first_sample, samples}, in_[channel * phases_]);
}

void Convolution::forward(const Engine::Pass& pass) {
  const int outputs = layer_.out.channels;
  load_factors(forward_, pass.parameters);
  for (int first = 0; first < pass.batch.size(); first += group_) {
    const int samples = std::min(group_, pass.batch.size() - first);
    compute_inputs(pass, first, samples);
    fused::kernels().mix_rows(forward_.factors.data(), outputs, {in_[0], forward_.starts},
                              {out_[0], out_.stride, outputs}, samples * grid_.size);
    for (int channel = 0; channel < outputs; ++channel)
      output_.store({channel, first, samples}, out_[channel]);
  }
  output_.settle(pass);
}

void Convolution::backward(const Engine::Pass& pass, std::span<float> gradients) {
  const int outputs = layer_.out.channels;
  output_.settle_gradients(pass.batch.size(), gradients);
  for (Product& product : backward_) load_factors(product, pass.parameters);
  for (int first = 0; first < pass.batch.size(); first += group_) {
    const int samples = std::min(group_, pass.batch.size() - first);
    for (int channel = 0; channel < outputs; ++channel)
      output_.read_gradient({channel, first, samples}, out_[channel]);
    reads_image_ ? compute_inputs(pass, first, samples)
                 : pass_back(pass, first, samples, gradients);
    fused::kernels().dot_rows({out_[0], out_.stride, outputs}, {in_[0], forward_.starts},
                              samples * grid_.size, &gradients[layer_.first_weight],
                              forward_.starts.size());
  }
}

/// Also computes the inputs again, which the steps need on their way back.
void Convolution::pass_back(const Engine::Pass& pass, int first_sample, int samples,
                            std::span<float> gradients) {
  const int inputs = layer_.in.channels;
  for (int phase = 0; const Product& product : backward_) {
    fused::kernels().mix_rows(product.factors.data(), inputs, {out_[0], product.starts},
                              {in_gradient_[phase++], phases_ * in_gradient_.stride, inputs},
                              samples * grid_.size);
  }
  for (int channel = 0; channel < inputs; ++channel) {
    const Part part{channel, first_sample, samples};
    steps_->forward(pass, part, in_[channel * phases_]);
    steps_->backward(pass, part, in_gradient_[channel * phases_], gradients);
  }
}

}  // namespace brood::nn::fused::pixel_lanes
