#include "nn/export/onnx_graph.hpp"

#include "common/version.hpp"

namespace brood::nn {
namespace {

using protobuf::Writer;

// Old enough for the runtimes that robots have.
constexpr int ir_version = 7;
constexpr int opset_version = 13;

Writer attribute_named(std::string_view name, int type) {
  return Writer().bytes(AttributeField::name, name).integer(AttributeField::type, type);
}

Writer declaration(const std::string& name, const Sizes& sizes, int type) {
  Writer shape;
  shape.message(ShapeField::axis, Writer().bytes(AxisField::name, "batch"));
  for (const std::int64_t size : sizes)
    shape.message(ShapeField::axis, Writer().integer(AxisField::size, size));
  Writer tensor;
  tensor.integer(TensorTypeField::element_type, type).message(TensorTypeField::shape, shape);
  return Writer()
      .bytes(ValueField::name, name)
      .message(ValueField::type, Writer().message(TypeField::tensor, tensor));
}

std::string_view raw_bytes(auto values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

}  // namespace

auto OnnxGraph::Attribute::integer(std::string_view name, std::int64_t value) -> Attribute {
  return {attribute_named(name, AttributeType::integer).integer(AttributeField::integer, value)};
}

auto OnnxGraph::Attribute::integers(std::string_view name, const Sizes& values) -> Attribute {
  return {
      attribute_named(name, AttributeType::integers).integers(AttributeField::integers, values)};
}

auto OnnxGraph::Attribute::real(std::string_view name, float value) -> Attribute {
  return {attribute_named(name, AttributeType::real).real(AttributeField::real, value)};
}

auto OnnxGraph::Attribute::text(std::string_view name, std::string_view value) -> Attribute {
  return {attribute_named(name, AttributeType::text).bytes(AttributeField::text, value)};
}

Sizes OnnxGraph::weight_sizes(const Layer& layer) {
  const auto [height, width, channels] = layer.in;
  if (layer.kind == Layer::Kind::dense) return {layer.out.channels, channels, height, width};
  return {layer.out.channels, layer.kind == Layer::Kind::depthwise ? 1 : channels, layer.kernel,
          layer.kernel};
}

auto OnnxGraph::convolution_attributes(const Layer& layer) -> std::vector<Attribute> {
  const auto [height, width, channels] = layer.in;
  const Sizes sizes = weight_sizes(layer);
  return {Attribute::integers("kernel_shape", {sizes[2], sizes[3]}),
          Attribute::integers("strides", {layer.stride, layer.stride}),
          Attribute::integers("pads", {layer.padding_before(height), layer.padding_before(width),
                                       layer.padding_after(height), layer.padding_after(width)}),
          Attribute::integer("group", channels / sizes[1])};
}

OnnxGraph::Tensor OnnxGraph::input(const std::string& name, const Sizes& sizes, int type) {
  graph_.message(GraphField::input, declaration(name, sizes, type));
  return port_names_[name] = name;
}

OnnxGraph::Tensor OnnxGraph::constant(std::span<const float> values, const Sizes& sizes) {
  Writer tensor;
  tensor.reals(TensorField::reals, values);
  return initializer(std::move(tensor), ElementType::real, sizes);
}

OnnxGraph::Tensor OnnxGraph::bytes(std::span<const std::uint8_t> values, const Sizes& sizes) {
  return initializer(Writer().bytes(TensorField::raw, raw_bytes(values)), ElementType::byte, sizes);
}

OnnxGraph::Tensor OnnxGraph::int32s(std::span<const std::int32_t> values) {
  return initializer(Writer().bytes(TensorField::raw, raw_bytes(values)), ElementType::int32,
                     {std::ssize(values)});
}

OnnxGraph::Tensor OnnxGraph::doubles(std::span<const double> values) {
  return initializer(Writer().bytes(TensorField::doubles, raw_bytes(values)),
                     ElementType::double_real, {std::ssize(values)});
}

OnnxGraph::Tensor OnnxGraph::indices(const Sizes& values) {
  return initializer(Writer().integers(TensorField::integers, values), ElementType::integer,
                     {std::ssize(values)});
}

OnnxGraph::Tensor OnnxGraph::node(std::string_view operation, std::vector<Tensor> inputs,
                                  std::vector<Attribute> attributes) {
  nodes_.push_back({.operation = std::string(operation),
                    .inputs = std::move(inputs),
                    .output = fmt::format("{}{}", operation, nodes_.size() + 1),
                    .attributes = std::move(attributes)});
  return nodes_.back().output;
}

void OnnxGraph::output(const Tensor& tensor, const std::string& name, const Sizes& sizes,
                       int type) {
  graph_.message(GraphField::output, declaration(name, sizes, type));
  port_names_[port_names_.contains(tensor) ? node("Identity", {tensor}) : tensor] = name;
}

OnnxGraph::Tensor OnnxGraph::cast(const Tensor& tensor, int type) {
  return node("Cast", {tensor}, {Attribute::integer("to", type)});
}

OnnxGraph::Tensor OnnxGraph::slice(const Tensor& tensor, const Sizes& axes, const Sizes& starts,
                                   const Sizes& ends) {
  return node("Slice", {tensor, indices(starts), indices(ends), indices(axes)});
}

OnnxGraph::Tensor OnnxGraph::pool(const Tensor& image, Pooling pooling) {
  return node(
      pooling == Pooling::maximum ? "MaxPool" : "AveragePool", {image},
      {Attribute::integers("kernel_shape", {2, 2}), Attribute::integers("strides", {2, 2})});
}

OnnxGraph::Tensor OnnxGraph::upsample(const Tensor& image, const Layer& layer) {
  constexpr std::array<float, 4> scales{1, 1, 2, 2};
  Tensor doubled = node("Resize", {image, "", constant(scales, {4})},
                        {Attribute::text("mode", "nearest"),
                         Attribute::text("coordinate_transformation_mode", "asymmetric"),
                         Attribute::text("nearest_mode", "floor")});
  if (layer.out.pixels() == 4 * layer.in.pixels()) return doubled;
  return slice(doubled, {2, 3}, {0, 0}, {layer.out.height, layer.out.width});
}

std::string OnnxGraph::finish(const Json& description) && {
  graph_.bytes(GraphField::name, "brood");
  for (const Node& node : nodes_) {
    Writer written;
    for (const Tensor& input : node.inputs) written.bytes(NodeField::input, final_name(input));
    written.bytes(NodeField::output, final_name(node.output))
        .bytes(NodeField::name, node.output)
        .bytes(NodeField::operation, node.operation);
    for (const Attribute& attribute : node.attributes)
      written.message(NodeField::attribute, attribute.written);
    graph_.message(GraphField::node, written);
  }

  Writer file;
  file.integer(ModelField::ir_version, ir_version)
      .bytes(ModelField::producer, "brood")
      .bytes(ModelField::producer_version, version)
      .message(ModelField::opset, Writer().integer(OpsetField::version, opset_version));
  if (!description.empty()) {
    Json metadata = description;
    metadata["format"] = description.contains("range") ? description_format : 1;
    file.message(ModelField::metadata, Writer()
                                           .bytes(MetadataField::key, description_key)
                                           .bytes(MetadataField::value, to_text(metadata)));
  }
  file.message(ModelField::graph, graph_);
  return std::move(file).finish();
}

OnnxGraph::Tensor OnnxGraph::initializer(Writer tensor, int type, const Sizes& sizes) {
  Tensor name = fmt::format("weights{}", ++initializers_);
  tensor.integers(TensorField::sizes, sizes)
      .integer(TensorField::type, type)
      .bytes(TensorField::name, name);
  graph_.message(GraphField::initializer, tensor);
  return name;
}

const std::string& OnnxGraph::final_name(const Tensor& tensor) const {
  const auto port = port_names_.find(tensor);
  return port == port_names_.end() ? tensor : port->second;
}

}  // namespace brood::nn
