#include "nn/export/tflite/file.hpp"

#include <fmt/format.h>

#include "nn/export/tflite/graph.hpp"
#include "nn/int8/integer_model.hpp"
#include "nn/int8/quantiser.hpp"
#include "nn/transposed.hpp"

namespace brood::nn::tflite {
namespace {

class Translator {
 public:
  explicit Translator(const Model& model)
      : model_(model), int8_(model.int8.get()), steps_(model.network) {
    for (StepId id = 0; id < steps_.size(); ++id) tensors_.push_back(add_step(id));
    const auto& [name, id] = model.network.outputs().front();
    const Layer& last = model.network.layers()[id];
    TensorId result = real_outputs(steps_.outputs.front());
    if (last.flat) result = reshaped(result, {1, last.out.channels});
    graph.output(steps_.decoding ? decoded(result, *steps_.decoding) : result, name);
  }

  Graph graph;

 private:
  using TensorId = Graph::TensorId;
  using enum Operation;

  static constexpr std::int8_t same_padding = 0;
  static constexpr std::int8_t no_padding = 1;
  static constexpr int level_of_zero = 128;

  static std::int8_t fused_relu(const Step& step) {
    return step.clip == Activation::linear ? 0 : 1;
  }

  Tensor result_of(StepId id) const {
    const auto [height, width, channels] = steps_[id].layer.out;
    Tensor tensor{.shape = {1, height, width, channels}};
    if (int8_ == nullptr) return tensor;
    const auto [scale, zero] = int8_->integers[id].grid;
    return {
        .shape = tensor.shape, .type = Type::int8, .scales = {scale}, .zero = zero - level_of_zero};
  }

  TensorId add_step(StepId id) {
    const Step& step = steps_[id];
    const Layer& layer = step.layer;
    const Tensor result = result_of(id);
    if (layer.kind == Layer::Kind::image) return add_image(layer, result);
    if (layer.is_linear()) return add_linear(id);
    const TensorId in = tensors_[step.sources.front()];
    if (layer.kind == Layer::Kind::add)
      return graph.apply(add, {in, tensors_[step.sources.back()]}, result, {fused_relu(step)});
    if (layer.kind == Layer::Kind::upsample)
      return graph.apply(resize_nearest, {in, graph.indices({layer.out.height, layer.out.width})},
                         result);
    if (step.pools()) {
      return graph.apply(layer.finish.pooling == Pooling::maximum ? max_pool : average_pool, {in},
                         result, {no_padding, 2, 2, 2, 2});
    }
    if (int8_ == nullptr) return activated(in, layer.finish.activation);
    // TFLite's own functions of int8 need grids of their choosing.
    return graph.apply(quantize, {activated(unary(dequantize, in), layer.finish.activation)},
                       result);
  }

  TensorId add_image(const Layer& layer, const Tensor& band) {
    Tensor whole = band;
    whole.shape[1] = layer.in.height;
    whole.name = model_.network.inputs().front().name;
    const TensorId image = graph.input(whole);
    return layer.has_band() ? sliced(image, 1, layer.top, layer.top + layer.out.height) : image;
  }

  /// Keeps the indices from `first` up to `end` along one axis.
  TensorId sliced(TensorId in, int axis, int first, int end) {
    Tensor result = graph[in];
    result.name.clear();
    Dimensions starts(result.shape.size());
    Dimensions ends = result.shape;
    starts[axis] = first;
    ends[axis] = end;
    result.shape[axis] = end - first;
    return graph.apply(strided_slice,
                       {in, graph.indices(starts), graph.indices(ends),
                        graph.indices(Dimensions(starts.size(), 1))},
                       result);
  }

  /// A dense layer is a convolution over its whole input, as older versions of Micro have no fully
  /// connected layer with a scale for each output.
  TensorId add_linear(StepId id) {
    const Step& step = steps_[id];
    const Layer& layer = step.layer;
    const bool is_dense = layer.kind == Layer::Kind::dense;
    const bool is_depthwise = layer.kind == Layer::Kind::depthwise;
    const Block block = int8_ != nullptr ? int8_->integers[id].block : step.block(model_);
    Tensor weights{.shape = {is_depthwise ? 1 : block.outputs,
                             is_dense ? layer.in.height : layer.kernel,
                             is_dense ? layer.in.width : layer.kernel, block.inputs}};
    Tensor bias{.shape = {block.outputs}};
    if (int8_ != nullptr) {
      weights.type = Type::int8;
      weights.scaled_axis = is_depthwise ? 3 : 0;
      bias.type = Type::int32;
      bias.scales = weights.scales = int8_->integers[id].weight_scales;
      for (float& scale : bias.scales) scale *= int8_->integers[step.sources.front()].grid.scale;
    }
    // XNNPACK gets `same` wrong where a stride passes over the last pixels, and no padding is
    // needed.
    const bool pads = layer.padding(layer.in.height) + layer.padding(layer.in.width) > 0;
    Options options{pads ? same_padding : no_padding, layer.stride, layer.stride};
    if (is_depthwise) options.emplace_back(1);  // The outputs of each input channel.
    options.emplace_back(fused_relu(step));
    const std::size_t length = block.weights.size() / block.outputs;
    const TensorId result = graph.apply(
        is_depthwise ? depthwise : convolution,
        {tensors_[step.sources.front()],
         graph.constant(weights, is_depthwise ? block.weights
                                              : transposed(block.weights, length, block.outputs)),
         graph.constant(bias, block.bias)},
        result_of(id), options);
    const bool needs_top = int8_ == nullptr && step.clip == Activation::hard_sigmoid;
    return needs_top ? with_constant(minimum, result, {1}) : result;
  }

  // The rest is in floats.

  TensorId unary(Operation operation, TensorId in, Options options = {}) {
    return graph.apply(operation, {in}, {.shape = graph[in].shape}, std::move(options));
  }

  /// Without a shape, `values` are one for all, or one for each channel.
  TensorId with_constant(Operation operation, TensorId in, const std::vector<float>& values,
                         Dimensions shape = {}) {
    if (shape.empty()) shape = {static_cast<std::int32_t>(values.size())};
    const TensorId constant = graph.constant({.shape = shape}, values);
    return graph.apply(operation, {in, constant}, {.shape = graph[in].shape});
  }

  TensorId reshaped(TensorId in, const Dimensions& shape) {
    return graph.apply(reshape, {in, graph.indices(shape)}, {.shape = shape});
  }

  TensorId activated(TensorId in, Activation activation) {
    if (activation == Activation::sigmoid) return unary(logistic, in);
    if (activation == Activation::tanh) return unary(tanh, in);
    const TensorId bent = unary(elu, in);
    if (activation == Activation::elu) return bent;
    // TFLite has no SELU, which is a weighted sum of ELU and ReLU.
    return graph.apply(add,
                       {with_constant(multiply, bent, {selu_scale * selu_alpha}),
                        with_constant(multiply, unary(relu, in), {selu_scale * (1 - selu_alpha)})},
                       {.shape = graph[in].shape});
  }

  TensorId real_outputs(StepId id) {
    if (int8_ == nullptr) return tensors_[id];
    const Grid common = int8_->integers[id].grid;
    std::vector<float> offsets;
    std::vector<float> factors;
    for (const auto [scale, zero] : int8_->output_grids) {
      offsets.push_back(common.scale * static_cast<float>(common.zero - zero));
      factors.push_back(scale / common.scale);
    }
    return with_constant(multiply, with_constant(add, unary(dequantize, tensors_[id]), offsets),
                         factors);
  }

  TensorId decoded(TensorId in, const Layer& layer) {
    if (layer.kind == Layer::Kind::boxes) return boxes(in, layer);
    if (layer.kind == Layer::Kind::softmax) return unary(softmax, in, {1.0F});
    return activated(in, layer.finish.activation);
  }

  TensorId boxes(TensorId cells, const Layer& layer) {
    const auto [rows, columns, channels] = layer.in;
    const auto part = [&](int first, int end) { return sliced(cells, 3, first, end); };
    // A constant for the columns and one for the rows take less flash than one for the cells.
    const auto middles = [](int first, std::size_t count, std::size_t axis) {
      std::vector<float> pairs(2 * count);
      for (std::size_t i = 0; i < count; ++i)
        pairs[2 * i + axis] = static_cast<float>(first + i) + 0.5F;
      return pairs;
    };
    TensorId centres = with_constant(add, part(0, 2), middles(0, columns, 0), {1, 1, columns, 2});
    centres = with_constant(add, centres, middles(layer.top, rows, 1), {1, rows, 1, 2});
    const Shape image = model_.network.input();
    const auto stride = static_cast<float>(layer.stride);
    const std::vector cell_size{stride / static_cast<float>(image.width),
                                stride / static_cast<float>(image.height)};
    TensorId all = graph.apply(concatenation,
                               {with_constant(multiply, centres, cell_size),
                                with_constant(multiply, unary(exp, part(2, 4)), cell_size),
                                unary(logistic, part(4, channels))},
                               {.shape = graph[cells].shape}, {3});
    if (layer.has_band()) {
      const int below = layer.out.height - rows - layer.top;
      all = graph.apply(pad, {all, graph.indices({0, 0, layer.top, below, 0, 0, 0, 0}, {4, 2})},
                        {.shape = {1, layer.out.height, columns, channels}});
    }
    return reshaped(all, {1, layer.out.pixels(), channels});
  }

  const Model& model_;
  const IntegerModel* int8_;  // Null for floats.
  Steps steps_;
  std::vector<TensorId> tensors_;  // Of each step so far.
};

}  // namespace

std::string file_of(const Model& model) {
  check(model);
  // The rest of the description serves training, and would only fill a device's flash.
  Json description = Json::object();
  for (const char* key : {"problem", "classes", "threshold", "thresholds", "max_boxes", "range"}) {
    if (model.description.contains(key)) description[key] = model.description[key];
  }
  return Translator(model).graph.finish(to_text(description));
}

std::optional<std::string> obstacle(const Network& network) { return int8_obstacle(network); }

std::string remarks_on(const Model& model) {
  return fmt::format(
      "As TFLite, it takes one image at a time{}, and gives floats.\n"
      "TFLite Micro holds whole tensors: they take {} bytes of its arena, beside its own "
      "records.\n",
      model.int8 ? ", as int8 with 128 taken from each pixel" : "",
      Translator(model).graph.arena_bytes());
}

}  // namespace brood::nn::tflite
