#include "nn/from_onnx.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <optional>

#include "common/protobuf.hpp"
#include "nn/onnx_schema.hpp"
#include "nn/transposed.hpp"

namespace brood::nn {
namespace {

using protobuf::Message;

/// Each attribute's numbers, whole or not.
using Numbers = std::map<std::string_view, std::vector<double>>;

struct ReadNode {
  explicit ReadNode(const Message& node)
      : operation(node.bytes(NodeField::operation)),
        inputs(node.all_bytes(NodeField::input)),
        output(node.bytes(NodeField::output)) {
    if (!node.bytes(NodeField::domain).empty()) throw Error("it has operators of its own");
    for (const std::string_view bytes : node.all_bytes(NodeField::attribute)) {
      const Message attribute(bytes);
      std::vector<double>& numbers = attributes[attribute.bytes(AttributeField::name)];
      std::ranges::copy(attribute.reals(AttributeField::real), std::back_inserter(numbers));
      for (const int field : {AttributeField::integer, AttributeField::integers})
        std::ranges::copy(attribute.integers(field), std::back_inserter(numbers));
    }
  }

  Error unexpected() const { return Error("its node {:?} is unlike brood's", operation); }
  void expect(std::size_t input_count, const Numbers& expected = {}) const {
    if (inputs.size() != input_count || attributes != expected) throw unexpected();
  }
  /// The first number of an attribute.
  int count(std::string_view name) const {
    const auto found = attributes.find(name);
    if (found == attributes.end() || found->second.empty()) throw unexpected();
    const double number = found->second.front();
    if (number >= 1 && number <= max_channels) return static_cast<int>(number);
    throw unexpected();
  }

  std::string_view operation;
  std::vector<std::string_view> inputs;
  std::string_view output;
  Numbers attributes;
};

int checked_size(std::int64_t size) {
  if (size < 1 || size > max_channels) throw Error("it has an axis of size {}", size);
  return static_cast<int>(size);
}

Shape image_shape(const Message& input, bool channels_first) {
  const auto axes = input.message(ValueField::type)
                        .message(TypeField::tensor)
                        .message(TensorTypeField::shape)
                        .all_bytes(ShapeField::axis);
  if (axes.size() != 4) throw Error("its input is not [batch, height, width, channels]");
  const auto size = [&](int i) { return checked_size(Message(axes[i]).integer(AxisField::size)); };
  if (channels_first) return {.height = size(2), .width = size(3), .channels = size(1)};
  return {.height = size(1), .width = size(2), .channels = size(3)};
}

/// Follows a graph in which each node takes the one before it, and otherwise only constants. With
/// `takes_detectors` the graph may also branch and join, and reading ends where boxes are decoded.
class ChainReader {
 public:
  ChainReader(const Message& graph, bool takes_detectors, bool channels_first)
      : axes_(channels_first ? Axes::channels_first : Axes::channels_last) {
    const auto inputs = graph.all_bytes(GraphField::input);
    const auto outputs = graph.all_bytes(GraphField::output);
    if (inputs.size() != 1 || outputs.size() != 1)
      throw Error("it has not one input and one output");
    for (const std::string_view tensor : graph.all_bytes(GraphField::initializer))
      constants_.emplace(Message(tensor).bytes(TensorField::name), tensor);

    std::string_view last = Message(inputs.front()).bytes(ValueField::name);
    network().image(image_shape(Message(inputs.front()), channels_first));
    for (const std::string_view bytes : graph.all_bytes(GraphField::node)) {
      const ReadNode node{Message(bytes)};
      if (takes_detectors && node.operation == "Transpose" && axes_ == Axes::channels_first) {
        end_finish();
        network().add_output("cells", network().last());
        return;
      }
      if (!takes_detectors || !read_detector_node(node, last)) {
        if (node.inputs.empty() || node.inputs.front() != last) throw Error("it is no chain");
        read(node);
      }
      last = node.output;
      layers_[last] = network().last() + (finish_ ? 1 : 0);
    }
    end_finish();
    if (axes_ != Axes::flat || !network().layers().back().flat ||
        last != Message(outputs.front()).bytes(ValueField::name))
      throw Error("it does not end in a row of numbers");
    network().add_output(std::string(last), network().last());
  }

  Model take() && { return std::move(model_); }

 private:
  /// How the last node's tensor is laid out.
  enum class Axes { channels_last, channels_first, flat };

  Network& network() { return model_.network; }
  Shape shape() { return network().output(); }

  LayerId layer_named(std::string_view tensor) const {
    const auto found = layers_.find(tensor);
    if (found == layers_.end()) throw Error("it reads a tensor that no layer gives");
    return found->second;
  }

  /// Reads the nodes that only a detector has: the band of its image, and those by which two layers
  /// are added, the first of which may be enlarged. False for others.
  bool read_detector_node(const ReadNode& node, std::string_view last) {
    if (node.inputs.empty() || axes_ != Axes::channels_first) return false;
    if (node.operation == "Slice" && network().last() == 0) {
      read_band(node);
    } else if (node.operation == "Resize" || node.operation == "Slice") {
      // The enlarged size shows only at the sum.
      if (node.operation == "Resize") coarse_ = layer_named(node.inputs.front());
      end_finish();
    } else if (node.operation == "Conv" && node.inputs.front() != last) {
      read_convolution(node, layer_named(node.inputs.front()));
    } else if (node.operation == "Add" && coarse_ && !constants_.contains(node.inputs.back())) {
      const LayerId coarse = *coarse_;
      coarse_.reset();
      end_finish();
      const LayerId first = layer_named(node.inputs.front());
      const LayerId fine = first == coarse ? layer_named(node.inputs.back()) : first;
      network().add(network().upsample(coarse, network().shape_of(fine)), fine);
    } else if (node.operation == "Add" && !constants_.contains(node.inputs.back())) {
      end_finish();
      network().add(layer_named(node.inputs.front()), layer_named(node.inputs.back()));
    } else {
      return false;
    }
    return true;
  }

  void read_band(const ReadNode& node) {
    node.expect(4);
    const auto index = [&](std::size_t input) {
      const Sizes values = tensor(node, input).integers(TensorField::integers);
      if (values.size() != 1 || values[0] < 0 || values[0] > max_side) throw node.unexpected();
      return static_cast<int>(values[0]);
    };
    if (index(3) != 2) throw node.unexpected();
    const Shape image = std::exchange(network(), {}).input();
    network().image(image, {.top = index(1), .height = index(2) - index(1)});
  }

  void read(const ReadNode& node) {
    const std::string_view operation = node.operation;
    if (operation == "Mul" && !is_scaled_) {
      node.expect(2);
      if (constant(node, 1, {}) != std::vector{input_scale}) throw node.unexpected();
      is_scaled_ = true;
    } else if (operation == "Transpose" && axes_ == Axes::channels_last) {
      node.expect(1, {{"perm", {0, 3, 1, 2}}});
      axes_ = Axes::channels_first;
    } else if (operation == "Flatten") {
      read_flatten(node);
    } else if (!is_scaled_ || axes_ == Axes::channels_last) {
      throw Error("it does not begin by scaling raw pixels");
    } else if (operation == "Conv" && axes_ == Axes::channels_first) {
      read_convolution(node, layer_named(node.inputs.front()));
    } else if (operation == "Gemm" && axes_ == Axes::flat) {
      read_dense(node);
    } else {
      read_after_linear(node);
    }
  }

  void read_after_linear(const ReadNode& node) {
    if (axes_ == Axes::flat && !network().layers().back().flat) throw node.unexpected();
    const std::string_view operation = node.operation;
    const auto* activation = std::ranges::find(activation_operations, operation);
    if (operation == "Add") {
      node.expect(2);
      read_bias(node, 1);
    } else if (operation == "BatchNormalization") {
      read_batch_norm(node);
    } else if (activation != activation_operations.end()) {
      node.expect(1);
      if (finish_ &&
          (finish_->activation != Activation::linear || finish_->pooling != Pooling::none))
        end_finish();
      finish().activation = static_cast<Activation>(activation - activation_operations.begin());
    } else if (operation == "MaxPool" || operation == "AveragePool") {
      node.expect(1, {{"kernel_shape", {2, 2}}, {"strides", {2, 2}}});
      if (finish_ && finish_->pooling != Pooling::none) end_finish();
      finish().pooling = operation == "MaxPool" ? Pooling::maximum : Pooling::average;
    } else if (operation == "Softmax" && axes_ == Axes::flat) {
      node.expect(1);
      end_finish();
      network().softmax(network().last());
    } else {
      throw node.unexpected();
    }
  }

  void read_flatten(const ReadNode& node) {
    node.expect(1);
    end_finish();
    flattened_channels_first_ |= axes_ == Axes::channels_first;
    axes_ = Axes::flat;
  }

  void read_convolution(const ReadNode& node, LayerId source) {
    end_finish();
    const int kernel = node.count("kernel_shape");
    const int stride = node.count("strides");
    const int groups = node.count("group");
    const Shape in = network().shape_of(source);
    const int filters = first_size(node, 1);
    // With one channel in and out, the two kinds are the same, and a depthwise one is likelier.
    if (groups == in.channels && filters == in.channels) {
      network().convolve_depthwise(source, kernel, stride);
    } else if (groups == 1) {
      network().convolve(source, filters, kernel, stride);
    } else {
      throw node.unexpected();
    }
    const Layer& layer = network().layers().back();
    const auto numbers = [](auto... values) { return std::vector{static_cast<double>(values)...}; };
    node.expect(2,
                {{"kernel_shape", numbers(kernel, kernel)},
                 {"strides", numbers(stride, stride)},
                 {"group", numbers(groups)},
                 {"pads", numbers(layer.padding_before(in.height), layer.padding_before(in.width),
                                  layer.padding_after(in.height), layer.padding_after(in.width))}});
    const int inputs = in.channels / groups;
    append_weights(model_, transposed(constant(node, 1, {filters, inputs, kernel, kernel}), inputs,
                                      layer.taps()));
  }

  void read_dense(const ReadNode& node) {
    end_finish();
    const bool has_bias = node.inputs.size() == 3;
    node.expect(has_bias ? 3 : 2, {{"transB", {1}}});
    const Shape in = shape();
    std::vector<float> weights =
        constant(node, 1, {first_size(node, 1), static_cast<std::int64_t>(in.size())});
    if (flattened_channels_first_) weights = transposed(weights, in.channels, in.pixels());
    add_dense(model_, network().last(), weights);
    if (has_bias) read_bias(node, 2);
  }

  void read_bias(const ReadNode& node, std::size_t input) {
    end_finish();
    const int channels = shape().channels;
    finish().affine = Affine::bias;
    append_weights(model_, constant(node, input,
                                    axes_ == Axes::flat ? Sizes{channels} : Sizes{channels, 1, 1}));
  }

  void read_batch_norm(const ReadNode& node) {
    node.expect(5, {{"epsilon", {norm_epsilon}}});
    end_finish();
    finish().affine = Affine::batch_norm;
    for (std::size_t input = 1; input <= 4; ++input) {
      auto& kept = input <= 2 ? model_.parameters.weights : model_.parameters.statistics;
      std::ranges::copy(constant(node, input, {shape().channels}), std::back_inserter(kept));
    }
  }

  /// Several nodes make one `finish`, which is added when a node comes that it has no place for.
  Finish& finish() { return finish_ ? *finish_ : finish_.emplace(); }
  void end_finish() {
    if (const auto ended = std::exchange(finish_, std::nullopt))
      network().finish(network().last(), *ended);
  }

  Message tensor(const ReadNode& node, std::size_t input) const {
    if (input >= node.inputs.size() || !constants_.contains(node.inputs[input]))
      throw Error("it is no chain");
    return Message(constants_.at(node.inputs[input]));
  }

  int first_size(const ReadNode& node, std::size_t input) const {
    const Sizes sizes = tensor(node, input).integers(TensorField::sizes);
    return checked_size(sizes.empty() ? 0 : sizes.front());
  }

  std::vector<float> constant(const ReadNode& node, std::size_t input, const Sizes& sizes) const {
    const Message stored = tensor(node, input);
    std::vector<float> values = stored.reals(TensorField::reals);
    if (stored.integers(TensorField::sizes) != sizes ||
        std::ssize(values) !=
            std::reduce(sizes.begin(), sizes.end(), std::int64_t{1}, std::multiplies()))
      throw node.unexpected();
    return values;
  }

  std::map<std::string_view, std::string_view> constants_;
  std::map<std::string_view, LayerId> layers_;  // By the tensors that they give.
  std::optional<LayerId> coarse_;               // Whose enlargement is yet to be added.
  Model model_;
  std::optional<Finish> finish_;
  Axes axes_;
  bool is_scaled_ = false;
  bool flattened_channels_first_ = false;
};

Model read_onnx(std::string_view bytes, std::string_view name, bool takes_detectors) {
  const auto explained = [&](const auto& read) {
    try {
      return read();
    } catch (const Error& error) {
      throw Error("{} is no ONNX file of brood's image models: {}", name, error.what());
    }
  };
  const auto text = explained([&]() -> std::optional<std::string_view> {
    for (const std::string_view encoded : Message(bytes).all_bytes(ModelField::metadata)) {
      const Message entry(encoded);
      if (entry.bytes(MetadataField::key) == description_key)
        return entry.bytes(MetadataField::value);
    }
    return std::nullopt;
  });
  Json description = text ? parse_description(*text, name) : Json::object();
  if (description.contains(int8_key))
    throw Error("{} has rounded weights; take its study, or an export without --int8", name);
  const bool channels_first = description.erase(channels_first_key) > 0;
  return explained([&] {
    const Message graph = Message(bytes).message(ModelField::graph);
    Model model = ChainReader(graph, takes_detectors, channels_first).take();
    check(model);
    model.description = description;
    return model;
  });
}

}  // namespace

Model from_onnx(std::string_view bytes, std::string_view name) {
  return read_onnx(bytes, name, false);
}

Model trained_layers_in_onnx(std::string_view bytes, std::string_view name) {
  return read_onnx(bytes, name, true);
}

}  // namespace brood::nn
