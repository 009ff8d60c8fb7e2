// Writes an ONNX file node by node.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "common/protobuf.hpp"
#include "nn/network.hpp"
#include "nn/onnx_schema.hpp"

namespace brood::nn {

class OnnxGraph {
 public:
  /// A tensor's name.
  using Tensor = std::string;

  struct Attribute {
    static Attribute integer(std::string_view name, std::int64_t value);
    static Attribute integers(std::string_view name, const Sizes& values);
    static Attribute real(std::string_view name, float value);
    static Attribute text(std::string_view name, std::string_view value);

    protobuf::Writer written;
  };

  /// Of a convolution. A dense layer counts as one over its whole input.
  static Sizes weight_sizes(const Layer& layer);
  static std::vector<Attribute> convolution_attributes(const Layer& layer);

  /// `sizes` are those after the batch, here and for an output.
  Tensor input(const std::string& name, const Sizes& sizes, int type = ElementType::real);
  Tensor constant(std::span<const float> values, const Sizes& sizes);
  Tensor scalar(float value) { return constant({&value, 1}, {}); }
  Tensor bytes(std::span<const std::uint8_t> values, const Sizes& sizes);
  Tensor int32s(std::span<const std::int32_t> values);
  Tensor doubles(std::span<const double> values);
  Tensor indices(const Sizes& values);
  Tensor node(std::string_view operation, std::vector<Tensor> inputs,
              std::vector<Attribute> attributes = {});
  void output(const Tensor& tensor, const std::string& name, const Sizes& sizes,
              int type = ElementType::real);

  Tensor cast(const Tensor& tensor, int type);
  Tensor slice(const Tensor& tensor, const Sizes& axes, const Sizes& starts, const Sizes& ends);
  Tensor pool(const Tensor& image, Pooling pooling);
  Tensor upsample(const Tensor& image, const Layer& layer);

  std::string finish(const Json& description) &&;

 private:
  struct Node {
    std::string operation;
    std::vector<Tensor> inputs;
    Tensor output;
    std::vector<Attribute> attributes;
  };

  Tensor initializer(protobuf::Writer tensor, int type, const Sizes& sizes);
  const std::string& final_name(const Tensor& tensor) const;

  protobuf::Writer graph_;  // All but the nodes, whose tensors may yet become outputs.
  int initializers_ = 0;
  std::vector<Node> nodes_;
  std::map<Tensor, std::string> port_names_;
};

}  // namespace brood::nn
