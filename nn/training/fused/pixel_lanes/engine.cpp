#include "nn/training/fused/pixel_lanes/engine.hpp"

#include <algorithm>
#include <ranges>

#include "nn/training/fused/kernels.hpp"
#include "nn/training/fused/pixel_lanes/convolution.hpp"

namespace brood::nn::fused::pixel_lanes {
namespace {

/// With few channels, making the pairs costs more than their products save.
bool gains_by_pairs(const Layer& layer, Precision precision) {
  constexpr int least_channels = 8;
  return precision == Precision::bfloat16 && fused::kernels().of_pairs && layer.kernel == 1 &&
         layer.stride == 1 && std::min(layer.in.channels, layer.out.channels) >= least_channels;
}

class PixelEngine : public Engine {
 public:
  PixelEngine(const Network& network, int batch_size, Precision precision)
      : layout_{.network = network, .batch_size = batch_size, .grids = Grids(network)},
        grid_(layout_.grids.of(network.output())),
        plane_(Planes::make(layout_.arena, grid_, 1, 1)),
        outputs_(batch_size * network.output().size()) {
    for (LayerId id = 0; id <= network.last(); ++id) {
      const Layer& layer = layout_.layer(id);
      if (layer.kind != Layer::Kind::finish) continue;
      const auto stored = layout_.stored.try_emplace(id, layer, layout_.grids.of(layer.in),
                                                     batch_size, precision, layout_.arena);
      const LayerId source = layer.sources.front();
      const auto make = gains_by_pairs(layout_.layer(source), precision) ? make_paired_convolution
                                                                         : make_float_convolution;
      convolutions_.push_back(make(source, layout_, stored.first->second));
    }
    last_steps_ = steps_to(network.last(), layout_, {1, layout_.arena});
  }

  FeatureMaps forward(const Pass& pass) override {
    for (const auto& convolution : convolutions_) convolution->forward(pass);
    return each_output_plane(pass, [&](Part /*part*/, const float* plane, float* output) {
      for (int y = 0; y < grid_.height; ++y)
        output = std::copy_n(plane + y * grid_.pitch, grid_.width, output);
    });
  }

  void backward(const Pass& pass, std::span<float> gradients) override {
    std::ranges::fill(gradients, 0.0F);
    each_output_plane(pass, [&](Part part, float* plane, const float* gradient) {
      for (int y = 0; y < grid_.height; ++y, gradient += grid_.width)
        std::copy_n(gradient, grid_.width, plane + y * grid_.pitch);
      last_steps_->backward(pass, part, plane, gradients);
    });
    for (const auto& convolution : std::views::reverse(convolutions_))
      convolution->backward(pass, gradients);
  }

 private:
  /// Computes each plane of the last layer, and calls `visit` with it and its place in the outputs.
  FeatureMaps each_output_plane(const Pass& pass, const auto& visit) {
    const FeatureMaps maps{
        .values = outputs_.data(), .shape = layout_.network.output(), .samples = pass.batch.size()};
    for (int channel = 0; channel < maps.shape.channels; ++channel) {
      for (int sample = 0; sample < maps.samples; ++sample) {
        const Part part{.channel = channel, .first_sample = sample, .samples = 1};
        last_steps_->forward(pass, part, plane_[0]);
        visit(part, plane_[0], maps.plane(sample, channel).data());
      }
    }
    return maps;
  }

  Layout layout_;
  const Grid& grid_;  // That of the last layer.
  std::vector<std::unique_ptr<Convolution>> convolutions_;
  std::unique_ptr<ChannelStep> last_steps_;
  Planes plane_;
  std::vector<float> outputs_;
};

bool may_read(const Layer& reader, const Layer& source) {
  using Kind = Layer::Kind;
  if ((source.kind == Kind::convolution) != (reader.kind == Kind::finish)) return false;
  if (source.kind == Kind::depthwise)
    return reader.kind == Kind::convolution && reader.kernel == 1 && reader.stride == 1;
  return reader.stride <= 2;
}

bool has_steps(Layer::Kind kind) {
  switch (kind) {
    case Layer::Kind::image:
    case Layer::Kind::convolution:
    case Layer::Kind::depthwise:
    case Layer::Kind::finish:
    case Layer::Kind::add:
    case Layer::Kind::upsample:
      return true;
    case Layer::Kind::dense:
    case Layer::Kind::softmax:
    case Layer::Kind::boxes:
    case Layer::Kind::values:
    case Layer::Kind::state:
    case Layer::Kind::scale:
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

bool can_train(const Network& network) {
  const std::vector<Layer>& layers = network.layers();
  std::vector<int> readers(layers.size());
  for (const Layer& layer : layers) {
    if (!has_steps(layer.kind)) return false;
    for (const LayerId source : layer.sources) {
      if (!may_read(layer, layers[source])) return false;
      if (++readers[source] > 1 && layers[source].is_linear()) return false;
    }
  }
  // Only the last layer has no reader.
  return layers.back().kind == Layer::Kind::finish && std::ranges::count(readers, 0) == 1;
}

std::unique_ptr<Engine> make_engine(const Network& network, int batch_size, Precision precision) {
  return std::make_unique<PixelEngine>(network, batch_size, precision);
}

}  // namespace brood::nn::fused::pixel_lanes
