#include "nn/export/tflite/graph.hpp"

#include <flatbuffers/flatbuffer_builder.h>
#include <fmt/format.h>

#include <map>
#include <numeric>

#include "common/version.hpp"
#include "nn/export/placement.hpp"

namespace brood::nn::tflite {
namespace {

using Builder = flatbuffers::FlatBufferBuilder;
using Offset = flatbuffers::Offset<void>;
/// A field of a table, which may be absent.
using Field = std::variant<std::monostate, std::int8_t, std::int32_t, float, Offset>;

constexpr std::size_t tensor_alignment = 16;
constexpr std::int32_t schema_version = 3;

/// The fields are in the order of the schema.
Offset table_of(Builder& builder, const std::vector<Field>& fields) {
  const auto start = builder.StartTable();
  for (flatbuffers::voffset_t index = 0; const Field& field : fields) {
    const auto place = flatbuffers::FieldIndexToOffset(index++);
    if (const auto* byte = std::get_if<std::int8_t>(&field)) builder.AddElement(place, *byte);
    if (const auto* whole = std::get_if<std::int32_t>(&field)) builder.AddElement(place, *whole);
    if (const auto* real = std::get_if<float>(&field)) builder.AddElement(place, *real);
    if (const auto* offset = std::get_if<Offset>(&field)) builder.AddOffset(place, *offset);
  }
  return {builder.EndTable(start)};
}

Offset vector_of(Builder& builder, const auto& values) {
  return builder.CreateVector(values).Union();
}

Offset text_of(Builder& builder, std::string_view text) {
  return builder.CreateString(text.data(), text.size()).Union();
}

/// A device reads constants where they lie in its flash, so they are aligned.
Offset buffer_of(Builder& builder, std::string_view bytes) {
  builder.ForceVectorAlignment(bytes.size(), 1, tensor_alignment);
  return table_of(builder, {builder.CreateVector(bytes.data(), bytes.size()).Union()});
}

Offset tensor_table(Builder& builder, const Tensor& tensor, std::int32_t buffer) {
  std::vector<Field> fields{vector_of(builder, tensor.shape), static_cast<std::int8_t>(tensor.type),
                            buffer, text_of(builder, tensor.name)};
  if (!tensor.scales.empty()) {
    const Offset scales = vector_of(builder, tensor.scales);
    const Offset zeros =
        vector_of(builder, std::vector<std::int64_t>(tensor.scales.size(), tensor.zero));
    fields.emplace_back(table_of(builder, {{}, {}, scales, zeros, {}, {}, tensor.scaled_axis}));
  }
  return table_of(builder, fields);
}

struct OperationFacts {
  std::int8_t options_type = 0;  // In the union `BuiltinOptions`, whose 0 is none.
  std::int32_t int8_version = 1;
};

OperationFacts facts_of(Operation operation) {
  using enum Operation;
  static const std::map<Operation, OperationFacts> facts{
      {convolution, {1, 3}}, {depthwise, {2, 3}},  {average_pool, {5, 2}},
      {max_pool, {5, 2}},    {softmax, {9}},       {concatenation, {10}},
      {add, {11, 2}},        {multiply, {21}},     {strided_slice, {32, 2}},
      {pad, {22}},           {dequantize, {0, 2}}, {resize_nearest, {74, 2}}};
  const auto found = facts.find(operation);
  return found == facts.end() ? OperationFacts() : found->second;
}

template <class Number>
std::string bytes_as(std::span<const float> values) {
  const std::vector<Number> numbers(values.begin(), values.end());
  return {reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(Number)};
}

}  // namespace

Graph::TensorId Graph::append(Tensor tensor) {
  if (tensor.name.empty()) tensor.name = fmt::format("t{}", tensors_.size());
  tensors_.push_back(std::move(tensor));
  return static_cast<TensorId>(tensors_.size()) - 1;
}

Graph::TensorId Graph::input(Tensor tensor) {
  return inputs_.emplace_back(append(std::move(tensor)));
}

Graph::TensorId Graph::constant(Tensor tensor, std::span<const float> values) {
  tensor.bytes = tensor.type == Type::int8    ? bytes_as<std::int8_t>(values)
                 : tensor.type == Type::int32 ? bytes_as<std::int32_t>(values)
                                              : bytes_as<float>(values);
  return append(std::move(tensor));
}

Graph::TensorId Graph::indices(const Dimensions& values, Dimensions shape) {
  if (shape.empty()) shape = {static_cast<std::int32_t>(values.size())};
  return append({.shape = std::move(shape),
                 .type = Type::int32,
                 .bytes = {reinterpret_cast<const char*>(values.data()),
                           values.size() * sizeof(std::int32_t)}});
}

Graph::TensorId Graph::apply(Operation operation, std::vector<TensorId> inputs, Tensor result,
                             Options options) {
  operators_.push_back({.operation = operation,
                        .inputs = std::move(inputs),
                        .result = append(std::move(result)),
                        .options = std::move(options)});
  return operators_.back().result;
}

void Graph::output(TensorId tensor, std::string name) {
  tensors_[tensor].name = std::move(name);
  outputs_.push_back(tensor);
}

std::size_t Graph::arena_bytes() const {
  std::vector<Tenant> tenants(tensors_.size());
  for (std::size_t id = 0; id < tensors_.size(); ++id) {
    const Tensor& tensor = tensors_[id];
    if (!tensor.bytes.empty()) continue;
    const std::size_t bytes =
        std::accumulate(tensor.shape.begin(), tensor.shape.end(),
                        tensor.type == Type::int8 ? 1 : sizeof(float), std::multiplies());
    tenants[id].size = (bytes + tensor_alignment - 1) / tensor_alignment * tensor_alignment;
  }
  int moment = 0;
  for (const Operator& one : operators_) {
    tenants[one.result].first = tenants[one.result].last = ++moment;
    for (const TensorId input : one.inputs) tenants[input].last = moment;
  }
  for (const TensorId output : outputs_) tenants[output].last = moment;
  return place_tenants(tenants);
}

std::string Graph::finish(std::string_view description) const {
  Builder builder;
  // The buffer 0 stands for none.
  std::vector<Offset> buffers{table_of(builder, {}), buffer_of(builder, description)};
  std::vector<Offset> tensors;
  for (const Tensor& tensor : tensors_) {
    const auto buffer = static_cast<std::int32_t>(tensor.bytes.empty() ? 0 : buffers.size());
    if (buffer > 0) buffers.push_back(buffer_of(builder, tensor.bytes));
    tensors.push_back(tensor_table(builder, tensor, buffer));
  }

  std::map<std::pair<Operation, std::int32_t>, std::int32_t> code_indices;
  std::vector<Offset> codes;
  std::vector<Offset> operators;
  for (const Operator& one : operators_) {
    const auto [options_type, int8_version] = facts_of(one.operation);
    const std::int32_t needed = tensors_[one.inputs.front()].type == Type::int8 ? int8_version : 1;
    const auto [code, is_new] =
        code_indices.emplace(std::pair(one.operation, needed), codes.size());
    if (is_new) {
      codes.push_back(table_of(builder, {static_cast<std::int8_t>(one.operation),
                                         {},
                                         needed,
                                         static_cast<std::int32_t>(one.operation)}));
    }
    std::vector<Field> fields{code->second, vector_of(builder, one.inputs),
                              vector_of(builder, std::vector{one.result})};
    if (options_type != 0) {
      std::vector<Field> options;
      for (const auto& option : one.options)
        std::visit([&](auto value) { options.emplace_back(value); }, option);
      fields.insert(fields.end(), {options_type, table_of(builder, options)});
    }
    operators.push_back(table_of(builder, fields));
  }

  const Offset graph =
      table_of(builder, {vector_of(builder, tensors), vector_of(builder, inputs_),
                         vector_of(builder, outputs_), vector_of(builder, operators)});
  const Offset metadata = table_of(builder, {text_of(builder, "brood"), std::int32_t{1}});
  builder.Finish(table_of(builder, {schema_version,
                                    vector_of(builder, codes),
                                    vector_of(builder, std::vector{graph}),
                                    text_of(builder, fmt::format("brood {}", version)),
                                    vector_of(builder, buffers),
                                    {},
                                    vector_of(builder, std::vector{metadata})}),
                 "TFL3");
  return {reinterpret_cast<const char*>(builder.GetBufferPointer()), builder.GetSize()};
}

}  // namespace brood::nn::tflite
