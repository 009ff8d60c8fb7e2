// One network laid out for the fused kernels. All of its buffers are made at the start, and the way
// back writes each gradient over the values that it belongs to, so a step allocates nothing.
// docs/kernels.md explains the layout.
#include "nn/training/fused/sample_lanes/engine.hpp"

#include <algorithm>

#include "common/errors.hpp"
#include "nn/training/fused/sample_lanes/kernels.hpp"
#include "nn/training/noise.hpp"

namespace brood::nn::fused::sample_lanes {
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
};

void copy_planes(const Planes& from, const Planes& to) {
  std::copy_n(from.values, from.size(), to.values);
}

class FusedEngine : public Engine {
 public:
  FusedEngine(const Network& network, int batch_size)
      : mask_(lanes_for(batch_size)), outputs_(batch_size * network.output().size()) {
    std::vector<int> readers(network.layers().size());
    for (const Layer& layer : network.layers()) {
      Stage stage{.layer = layer};
      stage.out = allocate(layer.out);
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

  FeatureMaps forward(const Pass& pass) override {
    std::fill(std::fill_n(mask_.begin(), pass.batch.size(), 1.0F), mask_.end(), 0.0F);
    kernels_.load_batch(pass.batch, stages_.front().out);
    for (std::size_t index = 1; index < stages_.size(); ++index) {
      Stage& stage = stages_[index];
      run_forward(stage, layer_key(pass.dropout_key.value_or(0), index), pass);
      for (const Planes& copy : stage.copies) copy_planes(stage.out, copy);
    }
    return pair_outputs(pass, [](float in_lane, float& output) { output = in_lane; });
  }

  void backward(const Pass& pass, std::span<float> gradients) override {
    std::ranges::fill(gradients, 0.0F);
    // Lanes without a sample get a gradient of zero here, and so add nothing further back.
    std::fill_n(stages_.back().out.values, stages_.back().out.size(), 0.0F);
    pair_outputs(pass, [](float& in_lane, float gradient) { in_lane = gradient; });

    for (std::size_t index = stages_.size() - 1; index > 0; --index) {
      const Stage& stage = stages_[index];
      for (const Planes& copy : stage.copies) kernels_.add(stage.out, copy, stage.out);
      run_backward(stage, pass, gradients.data() + stage.layer.first_weight);
    }
  }

 private:
  /// Calls `visit` with each value of the last layer, and with its place among the outputs.
  FeatureMaps pair_outputs(const Pass& pass, const auto& visit) {
    const Planes& last = stages_.back().out;
    float* output = outputs_.data();
    for (int sample = 0; sample < pass.batch.size(); ++sample) {
      for (int channel = 0; channel < last.shape.channels; ++channel) {
        for (int pixel = 0; pixel < last.shape.pixels(); ++pixel)
          visit(last.plane(channel)[pixel * last.lanes + sample], *output++);
      }
    }
    return {.values = outputs_.data(), .shape = last.shape, .samples = pass.batch.size()};
  }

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
      case Kind::fill:
      case Kind::mask:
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
      case Kind::fill:
      case Kind::mask:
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
        finish_backward(stage, pass.batch.size(), gradients);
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
      case Kind::fill:
      case Kind::mask:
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
                 .affine = ChannelAffine::of(layer, c, pass.parameters, moments_of(stage, c, pass)),
                 .dropout = pass.dropout_key ? layer.finish.dropout : 0,
                 .dropout_counter = dropout_key + values_before};
      kernels_.finish(channel, in.plane(c), stage.out.plane(c));
    }
  }

  /// Only a batch norm in training needs them.
  std::optional<Moments> moments_of(const Stage& stage, int channel, const Pass& pass) const {
    if (stage.layer.finish.affine != Affine::batch_norm || !pass.dropout_key) return std::nullopt;
    const int pixels = stage.layer.in.pixels();
    const float* plane = stage.in.front().plane(channel);
    const float centre = plane[pixels / 2 * mask_.size()];
    return Moments{.centre = centre,
                   .sums = kernels_.moments(plane, pixels, mask_.size(), mask_.data(), centre),
                   .count = static_cast<float>(pixels * pass.batch.size())};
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
      const auto gradient = AffineGradient::of(layer, c, channel.affine, sums, count, gradients);
      if (normalises)
        kernels_.normalise_backward(channel, gradient, mask_.data(), scratch_.data(), in);
    }
  }

  const Kernels& kernels_ = kernels();
  hwy::AlignedVector<float> mask_;
  hwy::AlignedVector<float> scratch_;  // One plane.
  std::vector<float> outputs_;
  std::vector<PlaneBuffer> buffers_;
  std::vector<Stage> stages_;
};

}  // namespace

std::unique_ptr<Engine> make_engine(const Network& network, int batch_size) {
  return std::make_unique<FusedEngine>(network, batch_size);
}

}  // namespace brood::nn::fused::sample_lanes
