#include "nn/model_file.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "common/bundle.hpp"
#include "common/crypto.hpp"

namespace brood::nn {
namespace {

/// Format 2 adds an image's `band`.
constexpr BundleKind model_kind{.name = "model", .format = 2};
constexpr std::size_t checksum_length = 64;

// Each in the order of its enumeration.
constexpr std::array stored_affines{"none", "bias", "batch_norm"};
constexpr std::array stored_activations{"elu",  "hard_sigmoid", "linear", "relu",
                                        "selu", "sigmoid",      "tanh"};
constexpr std::array stored_poolings{"none", "maximum", "average"};

const char* stored_name(const auto& names, auto value) {
  return names.at(static_cast<std::size_t>(value));
}

template <class Enumeration>
Enumeration stored_value(const auto& names, const std::string& name) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) throw Error("`{:.40}` is unknown", name);
  return static_cast<Enumeration>(found - names.begin());
}

Layer::Kind stored_kind(const std::string& name) {
  static const std::vector<Layer::Kind> kinds = Layer::all_kinds();
  const auto found = std::ranges::find(kinds, name, Layer::name_of);
  if (found == kinds.end()) throw Error("`{:.40}` is unknown", name);
  return *found;
}

int stored_count(const Json& value) {
  if (!value.is_number_unsigned() || value > std::numeric_limits<int>::max())
    throw Error("{:.40} is no size or place", to_text(value));
  return value;
}

Json stored_layer(const Layer& layer) {
  Json stored{{"kind", Layer::name_of(layer.kind)},
              {"sources", layer.sources},
              {"shape", {layer.out.height, layer.out.width, layer.out.channels}}};
  if (layer.kind == Layer::Kind::image && layer.has_band()) {
    stored["shape"][0] = layer.in.height;
    stored["band"] = {layer.top, layer.out.height};
  }
  if (layer.kernel != 1) stored["kernel"] = layer.kernel;
  if (layer.stride != 1) stored["stride"] = layer.stride;
  if (layer.kind == Layer::Kind::finish) {
    stored["affine"] = stored_name(stored_affines, layer.finish.affine);
    stored["activation"] = stored_name(stored_activations, layer.finish.activation);
    stored["pooling"] = stored_name(stored_poolings, layer.finish.pooling);
    stored["dropout"] = layer.finish.dropout;
  }
  for (const Element& element : layer.elements)
    stored["elements"].push_back({element.layer, element.channel});
  return stored;
}

Finish finish_from(const Json& stored) {
  return {.affine = stored_value<Affine>(stored_affines, stored.at("affine")),
          .activation = stored_value<Activation>(stored_activations, stored.at("activation")),
          .pooling = stored_value<Pooling>(stored_poolings, stored.at("pooling")),
          .dropout = stored.at("dropout")};
}

Band band_from(const Json& stored, Shape image) {
  if (!stored.contains("band")) return {.height = image.height};
  return {.top = stored_count(stored["band"].at(0)), .height = stored_count(stored["band"].at(1))};
}

std::vector<Element> elements_from(const Json& stored) {
  std::vector<Element> elements;
  for (const Json& pair : stored.at("elements"))
    elements.push_back({.layer = stored_count(pair.at(0)), .channel = stored_count(pair.at(1))});
  return elements;
}

/// Through the network's own functions, which check that it fits.
LayerId add_stored_layer(Network& network, const Json& stored) {
  const auto source = [&](int index) { return stored_count(stored.at("sources").at(index)); };
  const Json& sizes = stored.at("shape");
  const Shape shape{.height = stored_count(sizes.at(0)),
                    .width = stored_count(sizes.at(1)),
                    .channels = stored_count(sizes.at(2))};
  const int kernel = stored_count(stored.value("kernel", Json(1U)));
  const int stride = stored_count(stored.value("stride", Json(1U)));
  switch (stored_kind(stored.at("kind"))) {
    case Layer::Kind::image:
      return network.image(shape, band_from(stored, shape));
    case Layer::Kind::convolution:
      return network.convolve(source(0), shape.channels, kernel, stride);
    case Layer::Kind::depthwise:
      return network.convolve_depthwise(source(0), kernel, stride);
    case Layer::Kind::dense:
      return network.dense(source(0), shape.channels);
    case Layer::Kind::finish:
      return network.finish(source(0), finish_from(stored));
    case Layer::Kind::add:
      return network.add(source(0), source(1));
    case Layer::Kind::upsample:
      return network.upsample(source(0), shape);
    case Layer::Kind::softmax:
      return network.softmax(source(0));
    case Layer::Kind::boxes:
      return network.boxes(source(0), stride);
    case Layer::Kind::values:
      return network.values(stored.at("name"), shape.channels);
    case Layer::Kind::state:
      return network.state(shape.channels);
    case Layer::Kind::scale:
      return network.scale(source(0));
    case Layer::Kind::subtract:
      return network.subtract(source(0), source(1));
    case Layer::Kind::multiply:
      return network.multiply(source(0), source(1));
    case Layer::Kind::fill:
      return network.fill(source(0), source(1));
    case Layer::Kind::mask:
      return network.mask(source(0), source(1));
    case Layer::Kind::gather:
      break;
  }
  return network.gather(elements_from(stored));
}

Model model_from(const Json& header, std::string_view numbers) {
  Model model{.network = {}, .description = header.at("description")};
  if (!model.description.is_object()) throw Error("its description is no object");
  Network& network = model.network;
  for (const Json& layer : header.at("layers")) add_stored_layer(network, layer);
  for (const Json& output : header.at("outputs"))
    network.add_output(output.at("name"), stored_count(output.at("layer")));
  model.parameters.weights = take_numbers<float>(numbers, network.weight_count());
  model.parameters.statistics = take_numbers<float>(numbers, network.statistic_count());
  if (!numbers.empty()) throw Error("it has more weights than its layers take");
  check(model);
  return model;
}

}  // namespace

std::string pack(const Model& model) {
  check(model);
  if (model.doubles) throw Error("a model with doubles has no file; it is made from its genome");
  if (model.int8) throw Error("a model in int8 has no file; it is made from its floats");
  Json header{{"description", model.description}};
  for (const Layer& layer : model.network.layers()) header["layers"].push_back(stored_layer(layer));
  for (const Port& port : model.network.inputs()) header["layers"][port.layer]["name"] = port.name;
  for (const Port& port : model.network.outputs())
    header["outputs"].push_back({{"name", port.name}, {"layer", port.layer}});
  std::string bytes = model_kind.start(std::move(header));
  append_numbers(bytes, model.parameters.weights);
  append_numbers(bytes, model.parameters.statistics);
  bytes += sha256(bytes);
  return bytes;
}

Model unpack(std::string_view bytes) {
  std::string_view rest = bytes;
  const Json header = model_kind.open(rest);
  if (rest.size() < checksum_length ||
      !bytes.ends_with(sha256(bytes.substr(0, bytes.size() - checksum_length))))
    throw Error("this file of a model is damaged or cut short: its checksum does not match");
  rest.remove_suffix(checksum_length);
  try {
    return model_from(header, rest);
  } catch (const Json::exception& error) {
    throw Error("this file of a model has a malformed header: {}", error.what());
  } catch (const Error& error) {
    throw Error("this file holds no sound model: {}", error.what());
  }
}

}  // namespace brood::nn
