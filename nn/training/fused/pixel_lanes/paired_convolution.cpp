// A pointwise convolution as products of bfloat16 pairs. A pair holds two terms of one sum: those
// of two channels for values and their gradients, and those of two pixels for a weight's gradient.
#include <algorithm>

#include "nn/training/fused/kernels.hpp"
#include "nn/training/fused/pixel_lanes/convolution.hpp"

namespace brood::nn::fused::pixel_lanes {
namespace {

int pairs_in(int count) { return (count + 1) / 2; }

class PairedConvolution : public Convolution {
 public:
  PairedConvolution(LayerId id, Layout& layout, StoredLayer& output)
      : Convolution(id, layout, output),
        inputs_(layer_.in.channels),
        outputs_(layer_.out.channels),
        out_(Planes::borrow(layout.arena, grid_, group_size_,
                            outputs_ + inputs_ + 1 + pairs_in(outputs_) + 1)),
        in_(out_.from(outputs_)),
        out_by_channel_(in_.from(inputs_ + 1)),
        starts_(std::max(inputs_, outputs_)) {
    for (int plane = 0; std::ptrdiff_t& start : starts_) start = out_[plane++] - out_[0];
  }

 private:
  void load_forward_weights(const float* weights) override {
    load_factors(weights, inputs_, 1, outputs_, inputs_);
  }
  void load_backward_weights(const float* weights) override {
    load_factors(weights, outputs_, inputs_, inputs_, 1);
  }

  /// For a product that reads and writes so many planes, with the steps between their weights.
  void load_factors(const float* weights, int read, std::size_t per_read, int written,
                    std::size_t per_written) {
    factors_.resize(static_cast<std::size_t>(pairs_in(read)) * written);
    float* factor = factors_.data();
    for (int first = 0; first < read; first += 2) {
      for (int plane = 0; plane < written; ++plane) {
        const float* const weight = weights + first * per_read + plane * per_written;
        *factor++ = pair_of(*weight, first + 1 < read ? weight[per_read] : 0);
      }
    }
  }

  Planes forward_group(const Engine::Pass& pass, Part group) override {
    const std::size_t length = group.samples * grid_.size;
    for (int channel = 0; channel < inputs_; ++channel) {
      steps_->forward(pass, group.in(channel), in_[pairs_in(channel)]);
      pair_channels(in_, channel, inputs_, length);
    }
    products_.mix_rows(factors_.data(), outputs_, rows(in_, pairs_in(inputs_)),
                       {out_[0], out_.stride, outputs_}, length);
    return out_;
  }

  void backward_group(const Engine::Pass& pass, Part group, std::span<float> gradients) override {
    const std::size_t length = group.samples * grid_.size;
    const std::size_t half = in_whole_vectors(length / 2);
    const auto pair_pixels = [&](const float* plane, float* out) {
      kernels_.pair_rows(plane, plane + half, half, length - half, out);
    };
    for (int channel = 0; channel < outputs_; ++channel) {
      float* const gradient = out_by_channel_[pairs_in(channel)];
      output_.read_gradient(group.in(channel), gradient);
      pair_pixels(gradient, out_[channel]);
      pair_channels(out_by_channel_, channel, outputs_, length);
    }
    // Each channel's values then take the place of the gradient of the channel before it.
    products_.mix_rows(factors_.data(), inputs_, rows(out_by_channel_, pairs_in(outputs_)),
                       {in_[1], in_.stride, inputs_}, length);
    for (int channel = 0; channel < inputs_; ++channel) {
      steps_->forward(pass, group.in(channel), in_[channel]);
      steps_->backward(pass, group.in(channel), in_[channel + 1], gradients);
      pair_pixels(in_[channel], in_[channel]);
    }
    products_.dot_rows({out_[0], out_.stride, outputs_}, rows(in_, inputs_), half,
                       &gradients[layer_.first_weight], inputs_);
  }

  /// Call once a channel's values are in the plane `pairs_in(channel)`. An odd channel joins the
  /// one before it, and an even last one stays alone.
  void pair_channels(Planes planes, int channel, int count, std::size_t length) const {
    const bool is_second = channel % 2 == 1;
    if (!is_second && channel + 1 < count) return;
    const Planes two = planes.from(channel / 2);
    kernels_.pair_rows(two[0], two[1], length, is_second ? length : 0, two[0]);
  }

  ScatteredRows rows(Planes planes, int count) const {
    return {planes[0], std::span(starts_).first(count)};
  }

  const fused::Kernels& kernels_ = fused::kernels();
  Products products_ = kernels_.of_pairs.value();  // NOLINT(bugprone-unchecked-optional-access)
  int inputs_;
  int outputs_;
  Planes out_;  // The values, or on the way back their gradient in pairs of pixels.
  Planes in_;
  Planes out_by_channel_;  // That gradient in pairs of channels.
  std::vector<std::ptrdiff_t> starts_;
  std::vector<float> factors_;
};

}  // namespace

std::unique_ptr<Convolution> make_paired_convolution(LayerId id, Layout& layout,
                                                     StoredLayer& output) {
  return std::make_unique<PairedConvolution>(id, layout, output);
}

}  // namespace brood::nn::fused::pixel_lanes
