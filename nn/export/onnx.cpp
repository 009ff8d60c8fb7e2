#include "nn/export/onnx.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "nn/export/onnx_integers.hpp"
#include "nn/transposed.hpp"

namespace brood::nn {
namespace {

/// Inside the graph, images are [batch, channels, height, width], as ONNX's operators take them.
class OnnxLayers {
 public:
  using Tensor = OnnxGraph::Tensor;
  using Attribute = OnnxGraph::Attribute;

  OnnxLayers(const Model& model, bool channels_first)
      : model_(model), network_(model.network), channels_first_(channels_first) {
    if (model.int8) {
      add_integer_model(*model.int8);
    } else {
      for (const Layer& layer : network_.layers()) {
        tensors_.push_back(layer.sources.empty()
                               ? add_input(layer)
                               : add_layer(layer, tensors_[layer.sources.front()]));
      }
    }
    for (const auto& [name, id] : network_.outputs()) {
      const Layer& layer = network_.layers()[id];
      if (model.doubles && name == network_.outputs().front().name) {
        graph_.output(as_doubles(tensors_[id], *model.doubles), name, sizes_of(layer),
                      ElementType::double_real);
        continue;
      }
      const bool is_image = !layer.flat && layer.kind != Layer::Kind::boxes;
      graph_.output(is_image ? channels_last(tensors_[id]) : tensors_[id], name, sizes_of(layer));
    }
  }

  std::string finish() && {
    Json description = model_.description;
    if (channels_first_) description[channels_first_key] = true;
    if (model_.int8) description[int8_key] = true;
    return std::move(graph_).finish(description);
  }

 private:
  static Sizes sizes_of(const Layer& layer) {
    const auto [height, width, channels] = layer.out;
    if (layer.kind == Layer::Kind::boxes) return {layer.out.pixels(), channels};
    return layer.flat ? Sizes{channels} : Sizes{height, width, channels};
  }

  /// Only the output's layer gets a tensor.
  void add_integer_model(const IntegerModel& integers) {
    const LayerId last = network_.outputs().front().layer;
    Tensor tensor = add_integer_steps(graph_, integers, add_input(network_.layers().front()));
    if (network_.layers()[last].flat) tensor = graph_.node("Flatten", {tensor});
    const std::optional<Layer>& decoding = integers.steps.decoding;
    tensors_.resize(network_.layers().size());
    tensors_[last] = decoding ? add_layer(*decoding, tensor) : tensor;
  }

  Tensor add_layer(const Layer& layer, const Tensor& first) {
    const Tensor& second = layer.sources.size() > 1 ? tensors_[layer.sources.back()] : first;
    switch (layer.kind) {
      case Layer::Kind::convolution:
      case Layer::Kind::depthwise:
        return add_convolution(layer, first);
      case Layer::Kind::dense:
        return add_matrix(layer, first);
      case Layer::Kind::finish:
        return add_finish(layer, first);
      case Layer::Kind::add:
        return graph_.node("Add", {first, second});
      case Layer::Kind::upsample:
        return graph_.upsample(first, layer);
      case Layer::Kind::softmax:
        if (layer.flat) return graph_.node("Softmax", {first});
        return graph_.node("Softmax", {first}, {Attribute::integer("axis", 1)});
      case Layer::Kind::boxes:
        return add_boxes(layer, first);
      case Layer::Kind::scale:
        return graph_.node("Mul", {first, for_each_channel(layer)});
      case Layer::Kind::subtract:
        return graph_.node("Sub", {first, second});
      case Layer::Kind::multiply:
        return graph_.node("Mul", {first, second});
      case Layer::Kind::fill:
        return graph_.node("Where", {graph_.node("IsNaN", {first}), second, first});
      case Layer::Kind::mask:
        return graph_.node("Where", {graph_.node("Greater", {second, graph_.scalar(0)}), first,
                                     graph_.scalar(NAN)});
      case Layer::Kind::gather:
        return add_gather(layer);
      case Layer::Kind::image:
      case Layer::Kind::values:
      case Layer::Kind::state:
        break;
    }
    return first;
  }

  Tensor add_input(const Layer& layer) {
    const auto port = std::ranges::find(network_.inputs(), std::ssize(tensors_), &Port::layer);
    if (model_.doubles && tensors_.empty()) {
      const Tensor input = graph_.input(port->name, sizes_of(layer), ElementType::double_real);
      return graph_.cast(graph_.node("Sub", {input, graph_.doubles(model_.doubles->input_origins)}),
                         ElementType::real);
    }
    if (layer.flat) return graph_.input(port->name, sizes_of(layer));
    const auto [height, width, channels] = layer.in;
    Tensor image = graph_.input(port->name, channels_first_ ? Sizes{channels, height, width}
                                                            : Sizes{height, width, channels});
    if (!model_.int8) image = graph_.node("Mul", {image, graph_.scalar(input_scale)});
    if (!channels_first_)
      image = graph_.node("Transpose", {image}, {Attribute::integers("perm", {0, 3, 1, 2})});
    if (!layer.has_band()) return image;
    return graph_.slice(image, {2}, {layer.top}, {layer.top + layer.out.height});
  }

  Tensor as_doubles(const Tensor& distances, const Doubles& doubles) {
    std::vector<double> constants;
    std::vector<double> has_input;
    std::vector<double> fallbacks;
    Sizes inputs;
    for (const auto [constant, input] : doubles.output_origins) {
      constants.push_back(constant);
      has_input.push_back(input >= 0 ? 1 : 0);
      inputs.push_back(std::max(input, 0));
      fallbacks.push_back(doubles.input_origins[inputs.back()]);
    }
    const Tensor values =
        graph_.node("Gather", {network_.inputs().front().name, graph_.indices(inputs)},
                    {Attribute::integer("axis", 1)});
    const Tensor known =
        graph_.node("Where", {graph_.node("IsNaN", {graph_.cast(values, ElementType::real)}),
                              graph_.doubles(fallbacks), values});
    const Tensor added = graph_.node("Mul", {known, graph_.doubles(has_input)});
    const Tensor origins = graph_.node("Add", {added, graph_.doubles(constants)});
    return graph_.node("Add", {graph_.cast(distances, ElementType::double_real), origins});
  }

  Tensor add_convolution(const Layer& layer, const Tensor& source) {
    const Sizes sizes = OnnxGraph::weight_sizes(layer);
    const Tensor weights =
        graph_.constant(transposed(weights_of(layer), layer.taps(), sizes[1]), sizes);
    return graph_.node("Conv", {source, weights}, OnnxGraph::convolution_attributes(layer));
  }

  Tensor add_matrix(const Layer& layer, const Tensor& source) {
    const bool is_flat = network_.layers()[layer.sources.front()].flat;
    const Tensor row = is_flat ? source : graph_.node("Flatten", {source});
    const Tensor weights =
        graph_.constant(transposed(weights_of(layer), layer.taps(), layer.in.channels),
                        {layer.out.channels, static_cast<std::int64_t>(layer.in.size())});
    return graph_.node("Gemm", {row, weights}, {Attribute::integer("transB", 1)});
  }

  Tensor add_finish(const Layer& layer, Tensor tensor) {
    const auto [affine, activation, pooling, dropout] = layer.finish;
    if (affine == Affine::bias) tensor = graph_.node("Add", {tensor, for_each_channel(layer)});
    if (affine == Affine::batch_norm) tensor = add_batch_norm(layer, tensor);
    if (activation != Activation::linear)
      tensor =
          graph_.node(activation_operations.at(static_cast<std::size_t>(activation)), {tensor});
    return pooling == Pooling::none ? tensor : graph_.pool(tensor, pooling);
  }

  Tensor add_batch_norm(const Layer& layer, const Tensor& source) {
    const auto weights = weights_of(layer);
    const auto statistics = std::span(model_.parameters.statistics).subspan(layer.first_statistic);
    const std::size_t channels = layer.out.channels;
    const auto part = [&](std::span<const float> values, std::size_t index) {
      return graph_.constant(values.subspan(index * channels, channels), {layer.out.channels});
    };
    return graph_.node(
        "BatchNormalization",
        {source, part(weights, 0), part(weights, 1), part(statistics, 0), part(statistics, 1)},
        {Attribute::real("epsilon", norm_epsilon)});
  }

  Tensor add_boxes(const Layer& layer, const Tensor& source) {
    const int cells = layer.in.pixels();
    const int channels = layer.in.channels;
    const Tensor rows =
        graph_.node("Reshape", {channels_last(source), graph_.indices({-1, cells, channels})});

    const auto stride = static_cast<float>(layer.stride);
    // OpenCV 4.6 does not broadcast along the last axis, so both constants have all cells.
    std::vector<float> middles;
    std::vector<float> sides;
    for (int y = layer.top; y < layer.top + layer.in.height; ++y) {
      for (int x = 0; x < layer.in.width; ++x) {
        middles.insert(middles.end(), {static_cast<float>(x) + 0.5F, static_cast<float>(y) + 0.5F});
        sides.insert(sides.end(), {stride / static_cast<float>(network_.input().width),
                                   stride / static_cast<float>(network_.input().height)});
      }
    }
    const Tensor cell_size = graph_.constant(sides, {1, cells, 2});
    const Tensor centres = graph_.node(
        "Add", {graph_.slice(rows, {2}, {0}, {2}), graph_.constant(middles, {1, cells, 2})});
    const Tensor sizes = graph_.node("Exp", {graph_.slice(rows, {2}, {2}, {4})});
    Tensor boxes = graph_.node(
        "Concat",
        {graph_.node("Mul", {centres, cell_size}), graph_.node("Mul", {sizes, cell_size}),
         graph_.node("Sigmoid", {graph_.slice(rows, {2}, {4}, {channels})})},
        {Attribute::integer("axis", 2)});
    if (!layer.has_band()) return boxes;
    const int above = layer.top * layer.in.width;
    const int below = layer.out.pixels() - cells - above;
    return graph_.node("Pad", {boxes, graph_.indices({0, above, 0, 0, below, 0})});
  }

  Tensor add_gather(const Layer& layer) {
    std::vector<Tensor> sources;
    std::map<LayerId, std::int64_t> starts;
    std::int64_t length = 0;
    for (const LayerId source : layer.sources) {
      sources.push_back(tensors_[source]);
      starts[source] = length;
      length += network_.shape_of(source).channels;
    }
    const Attribute axis = Attribute::integer("axis", 1);
    Tensor all = sources.size() == 1 ? sources.front() : graph_.node("Concat", sources, {axis});
    Sizes places;
    for (const auto [source, channel] : layer.elements) places.push_back(starts[source] + channel);
    Sizes in_order(length);
    std::iota(in_order.begin(), in_order.end(), 0);
    return places == in_order ? all : graph_.node("Gather", {all, graph_.indices(places)}, {axis});
  }

  Tensor channels_last(const Tensor& image) {
    return graph_.node("Transpose", {image}, {Attribute::integers("perm", {0, 2, 3, 1})});
  }

  /// A layer's weights, shaped to broadcast along its channels.
  Tensor for_each_channel(const Layer& layer) {
    const int channels = layer.out.channels;
    return graph_.constant(weights_of(layer), layer.flat ? Sizes{channels} : Sizes{channels, 1, 1});
  }

  std::span<const float> weights_of(const Layer& layer) const {
    return std::span(model_.parameters.weights).subspan(layer.first_weight, layer.weight_count());
  }

  const Model& model_;
  const Network& network_;
  bool channels_first_;
  OnnxGraph graph_;
  std::vector<Tensor> tensors_;  // Of each layer so far.
};

}  // namespace

std::string to_onnx(const Model& model) {
  check(model);
  return OnnxLayers(model, false).finish();
}

std::string to_onnx_channels_first(const Model& model) {
  check(model);
  if (model.network.layers().front().kind != Layer::Kind::image)
    throw Misuse("--channels-first is for models of images, and this one takes none");
  return OnnxLayers(model, true).finish();
}

}  // namespace brood::nn
