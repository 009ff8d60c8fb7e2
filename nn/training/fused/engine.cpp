// One network laid out for the fused kernels. All of its buffers are made at the start, and the way
// back writes each gradient over the values that it belongs to, so a step allocates nothing.
// docs/kernels.md explains the layout.
#include "nn/training/engine.hpp"

#include <algorithm>
#include <cmath>

#include "common/errors.hpp"
#include "nn/training/fused/kernels.hpp"
#include "nn/training/noise.hpp"

namespace brood::nn {
namespace fused {
namespace {

using Kind = Layer::Kind;

/// A layer with its buffers.
struct Stage {
  Layer layer;
  std::vector<Planes> in = {};  // One for each source.
  Planes out = {};
  /// A gradient replaces the values that it belongs to, so each reader after the first gets a copy.
  std::vector<Planes> copies = {};
  bool reads_image = false;  // Then nothing needs its input's gradient.
  TapLists forward_taps = {};
  TapLists backward_taps = {};
  TapPairs pairs = {};
  std::vector<ChannelFinish> channels = {};
  std::vector<float> inverse_deviations = {};
};

void copy_planes(const Planes& from, const Planes& to) {
  std::copy_n(from.values, from.size(), to.values);
}

class FusedEngine : public Engine {
 public:
  FusedEngine(const Network& network, int batch_size) : mask_(lanes_for(batch_size)) {
    std::vector<int> readers(network.layers().size());
    for (const Layer& layer : network.layers()) {
      Stage stage{.layer = layer};
      if (layer.kind != Kind::image) stage.out = allocate(layer.out);
      for (const LayerId source : layer.sources) {
        Stage& before = stages_[source];
        stage.reads_image = before.layer.kind == Kind::image;
        const bool needs_copy = readers[source]++ > 0 && !stage.reads_image;
        stage.in.push_back(needs_copy ? before.copies.emplace_back(allocate(before.layer.out))
                                      : before.out);
      }
      prepare(stage);
      stages_.push_back(std::move(stage));
    }
  }

  const Planes& forward(const Pass& pass) override {
    std::fill(std::fill_n(mask_.begin(), pass.samples, 1.0F), mask_.end(), 0.0F);
    for (std::size_t index = 1; index < stages_.size(); ++index) {
      Stage& stage = stages_[index];
      if (stage.reads_image) stage.in.front() = pass.inputs;
      run_forward(stage, layer_key(pass.dropout_key.value_or(0), index), pass);
      for (const Planes& copy : stage.copies) copy_planes(stage.out, copy);
    }
    return stages_.back().out;
  }

  void backward(const Pass& pass, std::span<float> gradients) override {
    std::ranges::fill(gradients, 0.0F);
    // Lanes without a sample get a gradient of zero here, and so add nothing further back.
    const Planes& outputs = stages_.back().out;
    for (std::size_t pixel = 0; pixel < outputs.size(); pixel += outputs.lanes)
      std::fill_n(outputs.values + pixel + pass.samples, outputs.lanes - pass.samples, 0.0F);

    for (std::size_t index = stages_.size() - 1; index > 0; --index) {
      const Stage& stage = stages_[index];
      for (const Planes& copy : stage.copies) kernels_.add(stage.out, copy, stage.out);
      run_backward(stage, pass, gradients.data() + stage.layer.first_weight);
    }
  }

 private:
  Planes allocate(Shape shape) {
    return buffers_.emplace_back(shape, static_cast<int>(mask_.size())).planes();
  }

  [[noreturn]] static void refuse(const Layer& layer) {
    throw Error("the fused engine cannot train a layer of the kind {}", Layer::name_of(layer.kind));
  }

  void prepare(Stage& stage) {
    const Layer& layer = stage.layer;
    switch (layer.kind) {
      case Kind::convolution:
      case Kind::depthwise:
      case Kind::dense:
        stage.forward_taps = TapLists::forward(layer);
        stage.pairs = TapPairs(layer, stage.forward_taps);
        if (!stage.reads_image) stage.backward_taps = TapLists::backward(layer);
        break;
      case Kind::finish:
        stage.channels.resize(layer.out.channels);
        stage.inverse_deviations.resize(layer.out.channels);
        scratch_.resize(std::max(scratch_.size(), mask_.size() * layer.in.pixels()));
        break;
      case Kind::image:
      case Kind::add:
      case Kind::upsample:
        break;
      case Kind::softmax:
      case Kind::boxes:
      case Kind::values:
      case Kind::state:
      case Kind::scale:
      case Kind::subtract:
      case Kind::multiply:
      case Kind::gather:
        refuse(layer);
    }
  }

  void run_forward(Stage& stage, std::uint32_t dropout_key, const Pass& pass) {
    const Layer& layer = stage.layer;
    const Planes& in = stage.in.front();
    const float* weights = pass.parameters.weights.data() + layer.first_weight;
    const std::size_t inputs = layer.in.channels;
    switch (layer.kind) {
      case Kind::convolution:
      case Kind::dense:
        kernels_.convolve(stage.forward_taps,
                          {.values = weights,
                           .per_output = layer.taps() * inputs,
                           .per_tap = inputs,
                           .per_input = 1},
                          in, stage.out);
        break;
      case Kind::depthwise:
        kernels_.convolve_depthwise(stage.forward_taps, weights, layer.taps(), in, stage.out);
        break;
      case Kind::finish:
        finish(stage, dropout_key, pass);
        break;
      case Kind::add:
        kernels_.add(in, stage.in.back(), stage.out);
        break;
      case Kind::upsample:
        kernels_.upsample(in, stage.out);
        break;
      case Kind::image:
      case Kind::softmax:
      case Kind::boxes:
      case Kind::values:
      case Kind::state:
      case Kind::scale:
      case Kind::subtract:
      case Kind::multiply:
      case Kind::gather:
        refuse(layer);
    }
  }

  void run_backward(const Stage& stage, const Pass& pass, float* gradients) {
    const Layer& layer = stage.layer;
    const Planes& in = stage.in.front();
    const float* weights = pass.parameters.weights.data() + layer.first_weight;
    const std::size_t inputs = layer.in.channels;
    const WeightView transposed{
        .values = weights, .per_output = 1, .per_tap = inputs, .per_input = layer.taps() * inputs};
    switch (layer.kind) {
      case Kind::convolution:
      case Kind::dense:
        kernels_.correlate(stage.pairs, layer.taps(), in, stage.out, gradients);
        if (!stage.reads_image) kernels_.convolve(stage.backward_taps, transposed, stage.out, in);
        break;
      case Kind::depthwise:
        kernels_.correlate_depthwise(stage.pairs, layer.taps(), in, stage.out, gradients);
        if (!stage.reads_image)
          kernels_.convolve_depthwise(stage.backward_taps, weights, layer.taps(), stage.out, in);
        break;
      case Kind::finish:
        finish_backward(stage, pass.samples, gradients);
        break;
      case Kind::add:
        for (const Planes& source : stage.in) copy_planes(stage.out, source);
        break;
      case Kind::upsample:
        kernels_.upsample_backward(stage.out, in);
        break;
      case Kind::image:
      case Kind::softmax:
      case Kind::boxes:
      case Kind::values:
      case Kind::state:
      case Kind::scale:
      case Kind::subtract:
      case Kind::multiply:
      case Kind::gather:
        refuse(layer);
    }
  }

  void finish(Stage& stage, std::uint32_t dropout_key, const Pass& pass) {
    const Layer& layer = stage.layer;
    const Planes& in = stage.in.front();
    for (int c = 0; c < layer.out.channels; ++c) {
      ChannelFinish& channel = stage.channels[c];
      const auto values_before = static_cast<std::uint32_t>(in.lanes * layer.out.pixels() * c);
      channel = {.layer = &layer,
                 .lanes = in.lanes,
                 .dropout = pass.dropout_key ? layer.finish.dropout : 0,
                 .dropout_counter = dropout_key + values_before};
      if (layer.finish.affine == Affine::bias)
        channel.shift = pass.parameters.weights[layer.first_weight + c];
      if (layer.finish.affine == Affine::batch_norm) normalise(stage, c, pass);
      kernels_.finish(channel, in.plane(c), stage.out.plane(c));
    }
  }

  /// Sets a channel's scale and shift, from the batch in training and else from the statistics.
  void normalise(Stage& stage, int channel, const Pass& pass) {
    const Layer& layer = stage.layer;
    const int channels = layer.out.channels;
    auto& [weights, statistics] = pass.parameters;
    float& running_mean = statistics[layer.first_statistic + channel];
    float& running_variance = statistics[layer.first_statistic + channels + channel];
    float mean = running_mean;
    float variance = running_variance;
    if (pass.dropout_key) {
      // Sums about one of the values do not cancel, however far the mean is from zero.
      const float* plane = stage.in.front().plane(channel);
      const float centre = plane[layer.in.pixels() / 2 * mask_.size()];
      const Sums sums =
          kernels_.moments(plane, layer.in.pixels(), mask_.size(), mask_.data(), centre);
      const auto count = static_cast<float>(layer.in.pixels() * pass.samples);
      const float offset = sums.plain / count;
      mean = centre + offset;
      variance = std::max(sums.weighted / count - offset * offset, 0.0F);
      if (count > 1) {
        running_mean = std::lerp(running_mean, mean, norm_momentum);
        running_variance =
            std::lerp(running_variance, variance * count / (count - 1), norm_momentum);
      }
    }
    const float inverse_deviation = 1 / std::sqrt(variance + norm_epsilon);
    stage.inverse_deviations[channel] = inverse_deviation;
    ChannelFinish& finish = stage.channels[channel];
    finish.mean = mean;
    finish.scale = weights[layer.first_weight + channel] * inverse_deviation;
    finish.shift = weights[layer.first_weight + channels + channel] - mean * finish.scale;
  }

  void finish_backward(const Stage& stage, int samples, float* gradients) {
    const Layer& layer = stage.layer;
    const bool normalises = layer.finish.affine == Affine::batch_norm;
    const auto count = static_cast<float>(layer.in.pixels() * samples);
    for (int c = 0; c < layer.out.channels; ++c) {
      const ChannelFinish& channel = stage.channels[c];
      float* in = stage.in.front().plane(c);
      const Sums sums = kernels_.finish_backward(channel, in, stage.out.plane(c),
                                                 normalises ? scratch_.data() : in);
      if (layer.finish.affine == Affine::bias) gradients[c] += sums.plain;
      if (!normalises) continue;
      const float inverse_deviation = stage.inverse_deviations[c];
      gradients[c] += sums.weighted * inverse_deviation;
      gradients[layer.out.channels + c] += sums.plain;
      const float share = -channel.scale / count;
      kernels_.normalise_backward(channel,
                                  share * sums.weighted * inverse_deviation * inverse_deviation,
                                  share * sums.plain, mask_.data(), scratch_.data(), in);
    }
  }

  const Kernels& kernels_ = kernels();
  hwy::AlignedVector<float> mask_;
  hwy::AlignedVector<float> scratch_;  // One plane.
  std::vector<PlaneBuffer> buffers_;
  std::vector<Stage> stages_;
};

}  // namespace
}  // namespace fused

std::unique_ptr<Engine> make_fused_engine(const Network& network, int batch_size) {
  return std::make_unique<fused::FusedEngine>(network, batch_size);
}

}  // namespace brood::nn
