// What brood uses of onnx.proto: the numbers of each message's fields. Tests parse what is written
// with ONNX's own library.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "common/errors.hpp"
#include "common/json.hpp"

namespace brood::nn {

/// Of a tensor's axes.
using Sizes = std::vector<std::int64_t>;

/// A model's description is JSON in the file's metadata, under this key and with this `format`.
constexpr const char* description_key = "brood";
/// Format 2 adds `range`, without which a reader would get 16-bit images wrong.
constexpr int description_format = 2;
/// These two keys are true in the description of a file that was exported so, and absent otherwise.
constexpr const char* channels_first_key = "channels_first";
constexpr const char* int8_key = "int8";

/// Gives it without its `format`. `name` is the file's, for messages.
inline Json parse_description(std::string_view text, std::string_view name) {
  Json description = parse_json(text, name);
  if (!description.is_object() || !description["format"].is_number_integer())
    throw Error("{} has metadata under `{}` that brood did not write", name, description_key);
  if (description["format"] > description_format)
    throw Error("{} is from a newer brood; upgrade brood", name);
  description.erase("format");
  return description;
}

/// In the order of `Activation`. ONNX's HardSigmoid is that of Keras 2.
constexpr std::array<std::string_view, 7> activation_operations{
    "Elu", "HardSigmoid", "Identity", "Relu", "Selu", "Sigmoid", "Tanh"};

struct ModelField {
  enum { ir_version = 1, producer = 2, producer_version = 3, graph = 7, opset = 8, metadata = 14 };
};
struct OpsetField {
  enum { version = 2 };
};
struct MetadataField {
  enum { key = 1, value = 2 };
};
struct GraphField {
  enum { node = 1, name = 2, initializer = 5, input = 11, output = 12 };
};
struct NodeField {
  enum { input = 1, output = 2, name = 3, operation = 4, attribute = 5, domain = 7 };
};
struct AttributeField {
  enum { name = 1, real = 2, integer = 3, text = 4, integers = 8, type = 20 };
};
struct AttributeType {
  enum { real = 1, integer = 2, text = 3, integers = 7 };
};
struct TensorField {
  enum { sizes = 1, type = 2, reals = 4, integers = 7, name = 8, raw = 9, doubles = 10 };
};
struct ElementType {
  enum { real = 1, byte = 2, int32 = 6, integer = 7, double_real = 11 };
};
/// An input or output nests these five.
struct ValueField {
  enum { name = 1, type = 2 };
};
struct TypeField {
  enum { tensor = 1 };
};
struct TensorTypeField {
  enum { element_type = 1, shape = 2 };
};
struct ShapeField {
  enum { axis = 1 };
};
struct AxisField {
  enum { size = 1, name = 2 };
};

}  // namespace brood::nn
