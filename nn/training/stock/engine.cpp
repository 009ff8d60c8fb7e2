#include "nn/training/stock/engine.hpp"

#include <ATen/Context.h>
#include <ATen/Parallel.h>
#include <ATen/TensorOperators.h>
#include <ATen/core/grad_mode.h>
#include <ATen/ops/avg_pool2d.h>
#include <ATen/ops/batch_norm.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/constant_pad_nd.h>
#include <ATen/ops/conv2d.h>
#include <ATen/ops/elu.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/from_blob.h>
#include <ATen/ops/hardtanh.h>
#include <ATen/ops/linear.h>
#include <ATen/ops/max_pool2d.h>
#include <ATen/ops/selu.h>
#include <ATen/ops/upsample_nearest2d.h>
#include <malloc.h>
#include <torch/csrc/autograd/autograd.h>

#include "common/errors.hpp"
#include "nn/training/noise.hpp"
#include "nn/training/stock/tensors.hpp"

namespace brood::nn {
namespace {

using at::Tensor;

/// Unlike `contiguous`, this also gives a tensor of one channel the strides of channels last.
Tensor channels_last(const Tensor& tensor) {
  return at::empty({tensor.size(0), tensor.size(2), tensor.size(3), tensor.size(1)},
                   tensor.options())
      .permute({0, 3, 1, 2})
      .copy_(tensor);
}

Tensor activate(const Tensor& x, Activation activation) {
  switch (activation) {
    case Activation::elu:
      return at::elu(x);
    case Activation::hard_sigmoid:
      return at::hardtanh(x * 0.2 + 0.5, 0, 1);
    case Activation::linear:
      return x;
    case Activation::relu:
      return x.relu();
    case Activation::selu:
      return at::selu(x);
    case Activation::sigmoid:
      return x.sigmoid();
    case Activation::tanh:
      return x.tanh();
  }
  return x;
}

Tensor convolve(Tensor x, const Layer& layer, const Tensor& weights) {
  const int top = layer.padding_before(layer.in.height);
  const int left = layer.padding_before(layer.in.width);
  const int extra_row = layer.padding_after(layer.in.height) - top;
  const int extra_column = layer.padding_after(layer.in.width) - left;
  if (extra_row + extra_column > 0) x = at::constant_pad_nd(x, {0, extra_column, 0, extra_row});
  const Tensor kernel =
      weights.view({layer.out.channels, layer.kernel, layer.kernel, -1}).permute({0, 3, 1, 2});
  // With AVX2, oneDNN's gradient of a strided 1x1 convolution writes beyond its buffer.
  const int skip = layer.kernel == 1 ? layer.stride : 1;
  if (skip > 1) x = x.slice(2, 0, {}, skip).slice(3, 0, {}, skip);
  return at::conv2d(x, kernel, {}, layer.stride / skip, at::IntArrayRef{top, left}, 1,
                    layer.kind == Layer::Kind::depthwise ? layer.in.channels : 1);
}

Tensor dropout_mask(const Layer& layer, const Engine::Pass& pass, std::uint32_t key) {
  const auto [height, width, channels] = layer.out;
  const Tensor mask = at::empty({pass.batch.size(), height, width, channels}, at::kFloat);
  const auto lanes = static_cast<std::uint32_t>(lanes_for(pass.batch.capacity()));
  const std::int32_t threshold = dropout_threshold(layer.finish.dropout);
  const float scale = 1 / (1 - layer.finish.dropout);
  auto* out = mask.data_ptr<float>();
  for (int sample = 0; sample < pass.batch.size(); ++sample) {
    for (int pixel = 0; pixel < height * width; ++pixel) {
      for (int channel = 0; channel < channels; ++channel) {
        const std::uint32_t index = (channel * height * width + pixel) * lanes + sample;
        *out++ = scale * static_cast<float>(noise(key + index) >= threshold);
      }
    }
  }
  return mask.permute({0, 3, 1, 2});
}

Tensor part_of(const Tensor& flat, std::size_t first, std::size_t count) {
  return flat.narrow(0, static_cast<std::int64_t>(first), static_cast<std::int64_t>(count));
}

/// cuDNN needs aligned addresses, and a slice may start at any float.
Tensor aligned_copy(const Tensor& flat, std::size_t first, std::size_t count) {
  return part_of(flat, first, count).clone();
}

/// Shares the values' memory.
Tensor flat_view(std::span<float> values) {
  return at::from_blob(values.data(), {std::ssize(values)}, at::kFloat);
}

/// As [sample][channel][y][x], without a copy.
Tensor bytes_of(const Batch& batch) {
  const auto [height, width, channels] = batch.shape();
  const auto plane = static_cast<std::int64_t>(batch.plane_stride());
  return at::from_blob(const_cast<std::uint8_t*>(batch.plane(0, 0)),
                       {batch.size(), channels, height, width}, {channels * plane, plane, width, 1},
                       at::kByte);
}

/// The loss and the optimiser stay on the CPU, so that each exists once. The host thus waits for
/// the device twice in a step: for the outputs, and for the gradients.
class StockEngine : public Engine {
 public:
  StockEngine(Network network, at::Device device) : network_(std::move(network)), device_(device) {}

  FeatureMaps forward(const Pass& pass) override {
    const at::AutoGradMode with_graph(pass.dropout_key.has_value());
    const Tensor host_statistics = flat_view(pass.parameters.statistics);
    const Tensor weights = to_device(flat_view(pass.parameters.weights));
    statistics_ = to_device(host_statistics);
    leaves_.clear();
    std::vector<Tensor> values;
    for (const Layer& layer : network_.layers()) {
      const Tensor own =
          aligned_copy(weights, layer.first_weight, layer.weight_count()).requires_grad_();
      if (layer.weight_count() > 0) leaves_.push_back(own);
      values.push_back(compute(layer, own, values, pass));
    }
    result_ = values.back();
    const Tensor both = at::cat(std::vector{result_.detach().flatten(), statistics_}).cpu();
    outputs_ = part_of(both, 0, result_.numel()).view(result_.sizes());
    host_statistics.copy_(part_of(both, result_.numel(), statistics_.numel()));
    return {.values = outputs_.data_ptr<float>(),
            .shape = network_.output(),
            .samples = pass.batch.size()};
  }

  void backward(const Pass& /*pass*/, std::span<float> gradients) override {
    const Tensor of_outputs = channels_last(to_device(outputs_));
    flat_view(gradients).copy_(at::cat(torch::autograd::grad({result_}, leaves_, {of_outputs})));
  }

 private:
  /// A copy from pinned memory does not make the host wait.
  Tensor to_device(const Tensor& tensor) const {
    return device_.is_cpu() ? tensor
                            : tensor.contiguous().pin_memory().to(device_, tensor.scalar_type(),
                                                                  /*non_blocking=*/true);
  }

  /// Pixels travel as bytes, which are a quarter of their floats.
  Tensor inputs_of(const Batch& batch) const {
    std::vector<float> offsets(batch.size());
    for (int sample = 0; sample < batch.size(); ++sample) offsets[sample] = batch.offset(sample);
    return channels_last(to_device(bytes_of(batch)).to(at::kFloat) * input_scale +
                         to_device(tensor_of(offsets)).view({-1, 1, 1, 1}));
  }

  Tensor compute(const Layer& layer, const Tensor& weights, const std::vector<Tensor>& earlier,
                 const Pass& pass) {
    if (layer.kind == Layer::Kind::image) return inputs_of(pass.batch);
    const Tensor& x = earlier.at(layer.sources.front());
    switch (layer.kind) {
      case Layer::Kind::convolution:
      case Layer::Kind::depthwise:
        return convolve(x, layer, weights);
      case Layer::Kind::dense:
        return at::linear(x.permute({0, 2, 3, 1}).flatten(1),
                          weights.view({layer.out.channels, -1}))
            .view({pass.batch.size(), -1, 1, 1});
      case Layer::Kind::finish:
        return finish(x, layer, weights, earlier.size(), pass);
      case Layer::Kind::add:
        return x + earlier.at(layer.sources.back());
      case Layer::Kind::upsample:
        return at::upsample_nearest2d(x, {2L * layer.in.height, 2L * layer.in.width})
            .narrow(2, 0, layer.out.height)
            .narrow(3, 0, layer.out.width);
      case Layer::Kind::image:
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
    throw Error("the stock engine cannot train a layer of the kind {}", Layer::name_of(layer.kind));
  }

  Tensor finish(Tensor x, const Layer& layer, const Tensor& weights, std::size_t index,
                const Pass& pass) {
    x = activate(apply_affine(x, layer, weights, pass.dropout_key.has_value()),
                 layer.finish.activation);
    if (layer.finish.pooling == Pooling::maximum) x = at::max_pool2d(x, 2);
    if (layer.finish.pooling == Pooling::average) x = at::avg_pool2d(x, 2);
    if (!pass.dropout_key || layer.finish.dropout == 0) return x;
    return x * to_device(dropout_mask(layer, pass, layer_key(*pass.dropout_key, index)));
  }

  Tensor apply_affine(const Tensor& x, const Layer& layer, const Tensor& weights, bool training) {
    if (layer.finish.affine == Affine::none) return x;
    if (layer.finish.affine == Affine::bias) return x + weights.view({1, -1, 1, 1});
    const std::size_t channels = layer.out.channels;
    // One value has no variance, and must leave the running statistics alone.
    const bool lone = training && static_cast<std::size_t>(x.numel()) == channels;
    const std::array firsts{layer.first_statistic, layer.first_statistic + channels};
    std::array<Tensor, 2> running;  // The means and the variances.
    for (int i = 0; i < 2 && !lone; ++i)
      running.at(i) = aligned_copy(statistics_, firsts.at(i), channels);
    Tensor normalised = at::batch_norm(x, aligned_copy(weights, 0, channels),
                                       aligned_copy(weights, channels, channels), running[0],
                                       running[1], training, norm_momentum, norm_epsilon, true);
    for (int i = 0; i < 2 && !lone; ++i)
      part_of(statistics_, firsts.at(i), channels).copy_(running.at(i));
    return normalised;
  }

  Network network_;
  at::Device device_;
  Tensor outputs_;  // On the host.
  Tensor statistics_;
  Tensor result_;
  std::vector<Tensor> leaves_;
};

}  // namespace

EngineMaker engine_maker(const EngineChoice& choice) {
  if (!choice.stock && choice.device == "cpu") return make_fused_engine;
  return [device = at::Device(choice.device)](const Network& network, int /*batch_size*/) {
    return std::make_unique<StockEngine>(network, device);
  };
}

void prepare_process(int threads, const std::string& device) {
  if (device != "cpu" && !at::hasCUDA()) {
    throw Error(
        "--device {} needs a GPU and brood's CUDA build: run `./run build-cuda`, and use "
        "build/cuda/bin/brood",
        device);
  }
  at::set_num_threads(threads);
  const at::Tensor ones = at::empty({8, 8}, at::Device(device)).fill_(1);
  if (at::linear(ones, ones).sum().item<float>() != 8 * 8 * 8)
    throw Error("--device {} does not multiply correctly", device);
  // Vanishing gradients would otherwise become denormal numbers, which are very slow.
  at::Context::setFlushDenormal(true);
  // By default glibc returns each step's tensors to the kernel, and faults them in again.
  mallopt(M_TRIM_THRESHOLD, 1 << 30);
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
}

}  // namespace brood::nn
