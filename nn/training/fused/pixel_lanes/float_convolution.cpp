// A convolution of any kernel and stride, as products of floats.
#include <algorithm>

#include "nn/training/fused/kernels.hpp"
#include "nn/training/fused/pixel_lanes/convolution.hpp"

namespace brood::nn::fused::pixel_lanes {
namespace {

class FloatConvolution : public Convolution {
 public:
  FloatConvolution(LayerId id, Layout& layout, StoredLayer& output)
      : Convolution(id, layout, output),
        phases_(phase_count(layer_.stride)),
        reads_image_(layout.layer(layer_.sources.front()).kind == Layer::Kind::image),
        backward_(reads_image_ ? 0 : phases_) {
    const int inputs = layer_.in.channels;
    const int outputs = layer_.out.channels;
    if (layer_.kernel == 1 && layer_.stride == 1) {
      // The products read across no margin, so all such layers can work in the same memory. On the
      // way back, each channel's values take the place of the gradient of the channel before it.
      out_ = Planes::borrow(layout.arena, grid_, group_size_, outputs + inputs + 1);
      in_ = out_.from(outputs);
      in_gradient_ = in_.from(1);
    } else {
      out_ = Planes::make(layout.arena, grid_, group_size_, outputs);
      in_ = Planes::make(layout.arena, grid_, group_size_, phases_ * inputs);
      in_gradient_ =
          Planes::make(layout.arena, grid_, group_size_, reads_image_ ? 0 : phases_ * inputs);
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

 private:
  /// Makes planes as weighted sums of other planes.
  struct Product {
    void load(const float* from) {
      factors.resize(weights.size());
      std::ranges::transform(weights, factors.begin(),
                             [&](std::uint32_t index) { return from[index]; });
    }

    std::vector<std::ptrdiff_t> starts;  // Of the planes that are read.
    std::vector<std::uint32_t> weights;  // The index of each factor among the layer's weights.
    std::vector<float> factors;          // As [plane that is read][plane that is written].
  };

  void load_forward_weights(const float* weights) override { forward_.load(weights); }
  void load_backward_weights(const float* weights) override {
    for (Product& product : backward_) product.load(weights);
  }

  Planes forward_group(const Engine::Pass& pass, Part group) override {
    const int outputs = layer_.out.channels;
    for (int channel = 0; channel < layer_.in.channels; ++channel)
      steps_->forward(pass, group.in(channel), in_[channel * phases_]);
    products_.mix_rows(forward_.factors.data(), outputs, {in_[0], forward_.starts},
                       {out_[0], out_.stride, outputs}, group.samples * grid_.size);
    return out_;
  }

  void backward_group(const Engine::Pass& pass, Part group, std::span<float> gradients) override {
    const int inputs = layer_.in.channels;
    const int outputs = layer_.out.channels;
    const std::size_t length = group.samples * grid_.size;
    for (int channel = 0; channel < outputs; ++channel)
      output_.read_gradient(group.in(channel), out_[channel]);
    for (int phase = 0; phase < std::ssize(backward_); ++phase) {
      const Product& product = backward_[phase];
      if (product.starts.empty()) continue;  // No tap reads this phase, so its gradient stays zero.
      products_.mix_rows(product.factors.data(), inputs, {out_[0], product.starts},
                         {in_gradient_[phase], phases_ * in_gradient_.stride, inputs}, length);
    }
    for (int channel = 0; channel < inputs; ++channel) {
      steps_->forward(pass, group.in(channel), in_[channel * phases_]);
      if (!reads_image_)
        steps_->backward(pass, group.in(channel), in_gradient_[channel * phases_], gradients);
    }
    products_.dot_rows({out_[0], out_.stride, outputs}, {in_[0], forward_.starts}, length,
                       &gradients[layer_.first_weight], forward_.starts.size());
  }

  Products products_ = fused::kernels().of_floats;
  int phases_;
  bool reads_image_;  // Then nothing needs its input's gradient.
  Planes in_;         // As [channel][phase].
  Planes in_gradient_;
  Planes out_;  // The values, or on the way back their gradient.
  Product forward_;
  std::vector<Product> backward_;  // One for each phase.
};

}  // namespace

std::unique_ptr<Convolution> make_float_convolution(LayerId id, Layout& layout,
                                                    StoredLayer& output) {
  return std::make_unique<FloatConvolution>(id, layout, output);
}

}  // namespace brood::nn::fused::pixel_lanes
