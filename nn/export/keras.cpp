#include <H5Cpp.h>
#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <mutex>

#include "common/errors.hpp"
#include "common/json.hpp"
#include "nn/export/folding.hpp"
#include "nn/export/keras.hpp"

namespace brood::nn {
namespace {

/// Keras 3 reads the files of Keras 2, but not the other way round.
constexpr const char* keras_version = "2.12.0";

struct KerasWeight {
  std::string name;
  std::vector<hsize_t> shape;
  std::vector<float> values;
};

struct KerasLayer {
  std::string kind;
  Json config;
  std::vector<KerasWeight> weights = {};  // In the order in which Keras makes them.
};

KerasLayer linear_layer(const Block& block) {
  // In the order of `Activation`. `hard_sigmoid` means two things in Keras 2 and 3, so a ReLU
  // follows.
  constexpr std::array activations{"elu", "linear", "linear", "relu", "selu", "sigmoid", "tanh"};
  const char* activation =
      block.softmax ? "softmax" : activations.at(static_cast<std::size_t>(block.activation));
  const hsize_t side = block.kernel;
  const hsize_t inputs = block.inputs;
  const hsize_t outputs = block.outputs;
  const auto weight = [](const char* name, const std::vector<hsize_t>& shape, const auto& values) {
    return KerasWeight{.name = name, .shape = shape, .values = values};
  };
  const KerasWeight bias = weight("bias", {outputs}, block.bias);
  Json config{
      {"activation", activation}, {"use_bias", true}, {block.dense ? "units" : "filters", outputs}};
  if (block.dense) {
    return {.kind = "Dense",
            .config = config,
            .weights = {weight("kernel", {block.taps * inputs, outputs}, block.weights), bias}};
  }
  config.update({{"kernel_size", {side, side}},
                 {"strides", {block.stride, block.stride}},
                 {"padding", block.pads ? "same" : "valid"},
                 {"data_format", "channels_last"},
                 {"dilation_rate", {1, 1}}});
  if (block.depthwise.empty()) {
    return {.kind = "Conv2D",
            .config = config,
            .weights = {weight("kernel", {side, side, inputs, outputs}, block.weights), bias}};
  }
  config["depth_multiplier"] = 1;
  return {.kind = "SeparableConv2D",
          .config = config,
          .weights = {weight("depthwise_kernel", {side, side, inputs, 1}, block.depthwise),
                      weight("pointwise_kernel", {1, 1, inputs, outputs}, block.weights), bias}};
}

std::vector<KerasLayer> layers_of(Shape input, const std::vector<Block>& blocks) {
  std::vector<KerasLayer> layers;
  const auto add = [&](const char* kind, Json config) {
    layers.push_back({.kind = kind, .config = std::move(config)});
  };
  add("InputLayer", {{"batch_input_shape", {nullptr, input.height, input.width, input.channels}},
                     {"dtype", "float32"},
                     {"sparse", false}});
  for (bool flat = false; const Block& block : blocks) {
    if (block.dense && !std::exchange(flat, true))
      add("Flatten", {{"data_format", "channels_last"}});
    layers.push_back(linear_layer(block));
    if (block.activation == Activation::hard_sigmoid)
      add("ReLU", {{"max_value", 1.0}, {"negative_slope", 0.0}, {"threshold", 0.0}});
    if (block.pooling == Pooling::none) continue;
    add(block.pooling == Pooling::maximum ? "MaxPooling2D" : "AveragePooling2D",
        {{"pool_size", {2, 2}},
         {"strides", {2, 2}},
         {"padding", "valid"},
         {"data_format", "channels_last"}});
  }
  for (int number = 0; KerasLayer& layer : layers)
    layer.config["name"] = fmt::format("{}_{}", boost::to_lower_copy(layer.kind), number++);
  return layers;
}

/// CompiledNN takes only ASCII, and at the top only strings of variable length.
H5::StrType text_type() { return {H5::PredType::C_S1, H5T_VARIABLE}; }

void set_text(const H5::Group& group, const char* name, const std::string& text) {
  group.createAttribute(name, text_type(), H5::DataSpace()).write(text_type(), text);
}

void set_texts(const H5::Group& group, const char* name, const std::vector<std::string>& texts) {
  const hsize_t count = texts.size();
  const H5::Attribute list = group.createAttribute(name, text_type(), H5::DataSpace(1, &count));
  std::vector<const char*> pointers(count);
  std::ranges::transform(texts, pointers.begin(), &std::string::c_str);
  list.write(text_type(), static_cast<const void*>(pointers.data()));
}

void write_weights(const H5::Group& group, const std::string& name, const KerasLayer& layer) {
  group.createGroup(name);
  H5::DSetCreatPropList untimed;  // The same weights then give the same file.
  H5Pset_obj_track_times(untimed.getId(), false);
  std::vector<std::string> names;
  for (const KerasWeight& weight : layer.weights) {
    names.push_back(fmt::format("{}/{}:0", name, weight.name));
    const H5::DataSpace space(static_cast<int>(weight.shape.size()), weight.shape.data());
    group.createDataSet(names.back(), H5::PredType::IEEE_F32LE, space, untimed)
        .write(weight.values.data(), H5::PredType::NATIVE_FLOAT);
  }
  set_texts(group, "weight_names", names);
}

void write_model(const H5::Group& top, const std::vector<KerasLayer>& model) {
  const H5::Group weights = top.createGroup("model_weights");
  Json layers = Json::array();
  std::vector<std::string> names;
  for (const KerasLayer& layer : model) {
    layers.push_back({{"class_name", layer.kind}, {"config", layer.config}});
    if (layer.weights.empty()) continue;
    names.push_back(layer.config.at("name"));
    write_weights(weights.createGroup(names.back()), names.back(), layer);
  }
  set_texts(weights, "layer_names", names);
  for (const H5::Group* group : {&top, &weights}) {
    set_text(*group, "keras_version", keras_version);
    set_text(*group, "backend", "tensorflow");
  }
  set_text(
      top, "model_config",
      to_text({{"class_name", "Sequential"}, {"config", {{"name", "brood"}, {"layers", layers}}}}));
}

}  // namespace

std::optional<std::string> keras_obstacle(const Network& network) {
  if (network.layers().front().kind != Layer::Kind::image) return "it takes no image";
  if (std::ranges::count(network.layers(), Layer::Kind::boxes, &Layer::kind) > 0)
    return "it decodes boxes";
  if (network.layers().front().has_band()) return "it reads only a band of its image";
  for (LayerId id = 1; id <= network.last(); ++id) {
    const Layer& layer = network.layers()[id];
    if (layer.sources != std::vector{id - 1}) return "its layers branch and join";
    constexpr const char* lacking = "it has a kind of layer that CompiledNN lacks";
    switch (layer.kind) {
      case Layer::Kind::convolution:
      case Layer::Kind::depthwise:
      case Layer::Kind::dense:
      case Layer::Kind::finish:
        break;
      case Layer::Kind::softmax:
        if (!layer.flat) return lacking;
        break;
      case Layer::Kind::upsample:
        return "it upsamples";
      case Layer::Kind::image:
      case Layer::Kind::add:
      case Layer::Kind::boxes:
      case Layer::Kind::values:
      case Layer::Kind::state:
      case Layer::Kind::scale:
      case Layer::Kind::subtract:
      case Layer::Kind::multiply:
      case Layer::Kind::fill:
      case Layer::Kind::mask:
      case Layer::Kind::gather:
        return lacking;
    }
  }
  if (network.outputs().size() != 1 || network.outputs().front().layer != network.last())
    return "its last layer is not its only output";
  return std::nullopt;
}

std::string to_keras(const Model& model) {
  check(model);
  if (const auto obstacle = keras_obstacle(model.network))
    throw Misuse("a Keras file cannot hold this model, as {}", *obstacle);
  std::vector<Block> blocks = fold(model);
  suit_compiled_nn(blocks);

  static std::mutex one_file_at_a_time;
  const std::scoped_lock lock(one_file_at_a_time);
  const H5::FileAccPropList in_memory;
  in_memory.setCore(1 << 16, false);
  in_memory.setLibverBounds(H5F_LIBVER_EARLIEST, H5F_LIBVER_V18);  // Robots have old libraries.
  // Even a file in memory needs a name, which no real file may have.
  const H5::H5File file("/dev/null/model.h5", H5F_ACC_TRUNC, H5::FileCreatPropList::DEFAULT,
                        in_memory);
  write_model(file, layers_of(model.network.input(), blocks));
  file.flush(H5F_SCOPE_GLOBAL);
  std::string bytes(H5Fget_file_image(file.getId(), nullptr, 0), '\0');
  H5Fget_file_image(file.getId(), bytes.data(), bytes.size());
  return bytes;
}

}  // namespace brood::nn
