// Writes a TFLite file operator by operator. The numbers are those of TFLite's schema.fbs, and
// tests load what is written in TensorFlow.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <variant>
#include <vector>

namespace brood::nn::tflite {

enum class Operation {
  add = 0,
  average_pool = 1,
  concatenation = 2,
  convolution = 3,
  depthwise = 4,
  dequantize = 6,
  logistic = 14,
  max_pool = 17,
  multiply = 18,
  relu = 19,
  reshape = 22,
  softmax = 25,
  tanh = 28,
  pad = 34,
  strided_slice = 45,
  exp = 47,
  minimum = 57,
  resize_nearest = 97,
  elu = 111,
  quantize = 114,
};

enum class Type : std::int8_t { real = 0, int32 = 2, int8 = 9 };
using Dimensions = std::vector<std::int32_t>;

struct Tensor {
  Dimensions shape;
  Type type = Type::real;
  /// One for the tensor, or one for each index along `scaled_axis`. Floats have none.
  std::vector<float> scales = {};
  int zero = 0;
  int scaled_axis = 0;
  std::string name = {};
  std::string bytes = {};  // Of a constant.
};

/// The first fields of an operator's table of options, in their order. An enumeration is a byte.
using Options = std::vector<std::variant<std::int8_t, std::int32_t, float>>;

class Graph {
 public:
  using TensorId = std::int32_t;

  TensorId input(Tensor tensor);
  /// `values` are converted to the tensor's type.
  TensorId constant(Tensor tensor, std::span<const float> values);
  /// Without a shape they are one row.
  TensorId indices(const Dimensions& values, Dimensions shape = {});
  TensorId apply(Operation operation, std::vector<TensorId> inputs, Tensor result,
                 Options options = {});
  void output(TensorId tensor, std::string name);

  const Tensor& operator[](TensorId id) const { return tensors_[id]; }
  /// The bytes of all tensors that are no constants, placed as TFLite Micro's planner does it.
  std::size_t arena_bytes() const;
  /// `description` becomes the metadata `brood`.
  std::string finish(std::string_view description) const;

 private:
  struct Operator {
    Operation operation;
    std::vector<TensorId> inputs;
    TensorId result;
    Options options;
  };

  TensorId append(Tensor tensor);

  std::vector<Tensor> tensors_;
  std::vector<Operator> operators_;
  std::vector<TensorId> inputs_;
  std::vector<TensorId> outputs_;
};

}  // namespace brood::nn::tflite
