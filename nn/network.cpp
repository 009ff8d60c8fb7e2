#include "nn/network.hpp"

#include <algorithm>
#include <set>
#include <span>

#include "common/errors.hpp"

namespace brood::nn {
namespace {

constexpr int max_kernel = 256;
// These two keep every count from overflowing.
constexpr std::size_t max_layer_size = 1UL << 31;
constexpr std::size_t max_weight_count = 1UL << 40;

void check_shape(Shape shape) {
  const auto [height, width, channels] = shape;
  if (std::min({height, width, channels}) < 1 || std::max(height, width) > max_side ||
      channels > max_channels || shape.size() > max_layer_size)
    throw Misuse("a layer cannot be {}x{} with {} channels", width, height, channels);
}

void require_image(const Layer& layer, std::string_view reader) {
  if (layer.flat) throw Misuse("{} needs an image, and not a flat layer", reader);
}

Layer flat_input(Layer::Kind kind, int count) {
  return {.kind = kind, .in = {.channels = count}, .out = {.channels = count}, .flat = true};
}

}  // namespace

std::string_view Layer::name_of(Kind kind) {
  switch (kind) {
    case Kind::image:
      return "image";
    case Kind::convolution:
      return "convolution";
    case Kind::depthwise:
      return "depthwise";
    case Kind::dense:
      return "dense";
    case Kind::finish:
      return "finish";
    case Kind::add:
      return "add";
    case Kind::upsample:
      return "upsample";
    case Kind::softmax:
      return "softmax";
    case Kind::boxes:
      return "boxes";
    case Kind::values:
      return "values";
    case Kind::state:
      return "state";
    case Kind::scale:
      return "scale";
    case Kind::subtract:
      return "subtract";
    case Kind::multiply:
      return "multiply";
    case Kind::gather:
      return "gather";
    case Kind::fill:
      return "fill";
    case Kind::mask:
      return "mask";
  }
  return "";
}

std::vector<Layer::Kind> Layer::all_kinds() {
  std::vector<Kind> kinds;
  while (!name_of(static_cast<Kind>(kinds.size())).empty())
    kinds.push_back(static_cast<Kind>(kinds.size()));
  return kinds;
}

bool Layer::is_linear() const {
  switch (kind) {
    case Kind::convolution:
    case Kind::depthwise:
    case Kind::dense:
      return true;
    case Kind::image:
    case Kind::finish:
    case Kind::add:
    case Kind::upsample:
    case Kind::softmax:
    case Kind::boxes:
    case Kind::values:
    case Kind::state:
    case Kind::scale:
    case Kind::subtract:
    case Kind::multiply:
    case Kind::fill:
    case Kind::mask:
    case Kind::gather:
      break;
  }
  return false;
}

std::size_t Layer::weight_count() const {
  const std::size_t channels = out.channels;
  switch (kind) {
    case Kind::convolution:
    case Kind::dense:
      return channels * taps() * in.channels;
    case Kind::depthwise:
      return channels * taps();
    case Kind::finish:
      if (finish.affine == Affine::batch_norm) return 2 * channels;
      return finish.affine == Affine::bias ? channels : 0;
    case Kind::scale:
      return channels;
    case Kind::image:
    case Kind::add:
    case Kind::upsample:
    case Kind::softmax:
    case Kind::boxes:
    case Kind::values:
    case Kind::state:
    case Kind::subtract:
    case Kind::multiply:
    case Kind::fill:
    case Kind::mask:
    case Kind::gather:
      break;
  }
  return 0;
}

std::int64_t Layer::macs() const {
  return is_linear() ? static_cast<std::int64_t>(weight_count()) * out.pixels() : 0;
}

int Layer::padding(int side) const {
  return std::max(0, (side - 1) / stride * stride + kernel - side);
}

LayerId Network::image(Shape shape, Band band) {
  if (!layers_.empty()) throw Misuse("an image must be a network's first layer");
  check_shape(shape);
  if (band.top < 0 || band.height < 1 || band.top > shape.height - band.height) {
    throw Misuse("an image of {} rows has no band of {} from row {}", shape.height, band.height,
                 band.top);
  }
  return append_input("image", {.kind = Layer::Kind::image,
                                .in = shape,
                                .out = {band.height, shape.width, shape.channels},
                                .top = band.top});
}

LayerId Network::convolve(LayerId source, int filters, int kernel, int stride) {
  Layer layer = strided(source, Layer::Kind::convolution, kernel, stride);
  layer.out.channels = filters;
  return append(std::move(layer));
}

LayerId Network::convolve_depthwise(LayerId source, int kernel, int stride) {
  return append(strided(source, Layer::Kind::depthwise, kernel, stride));
}

LayerId Network::dense(LayerId source, int units) {
  Layer layer = following(source, Layer::Kind::dense);
  layer.out = {.channels = units};
  layer.flat = true;
  return append(std::move(layer));
}

LayerId Network::finish(LayerId source, Finish finish) {
  Layer layer = following(source, Layer::Kind::finish);
  layer.finish = finish;
  if (finish.pooling != Pooling::none) {
    layer.out.height /= 2;
    layer.out.width /= 2;
  }
  return append(std::move(layer));
}

LayerId Network::add(LayerId first, LayerId second) {
  return append_pair(Layer::Kind::add, first, second);
}

LayerId Network::upsample(LayerId source, Shape like) {
  Layer layer = following(source, Layer::Kind::upsample);
  require_image(layer, "upsampling");
  if (like.height - like.height / 2 != layer.in.height ||
      like.width - like.width / 2 != layer.in.width) {
    throw Misuse("upsampling cannot make {}x{} of {}x{}", like.width, like.height, layer.in.width,
                 layer.in.height);
  }
  layer.out.height = like.height;
  layer.out.width = like.width;
  return append(std::move(layer));
}

LayerId Network::softmax(LayerId source) { return append(following(source, Layer::Kind::softmax)); }

LayerId Network::boxes(LayerId source, int stride) {
  Layer layer = following(source, Layer::Kind::boxes);
  require_image(layer, "decoding boxes");
  if (layer.in.channels <= 4 || stride < 1)
    throw Misuse("boxes need a stride, four channels, and another for each class");
  const int skipped_rows = input().height - band().height;
  if (band().top % stride != 0 || skipped_rows % stride != 0)
    throw Misuse("cells of {} pixels do not fill the rows above and below the band", stride);
  layer.stride = stride;
  layer.top = band().top / stride;
  layer.out.height += skipped_rows / stride;
  return append(std::move(layer));
}

LayerId Network::values(std::string name, int count) {
  return append_input(std::move(name), flat_input(Layer::Kind::values, count));
}

LayerId Network::state(int count) {
  return append_input("state", flat_input(Layer::Kind::state, count));
}

LayerId Network::scale(LayerId source) { return append(following(source, Layer::Kind::scale)); }

LayerId Network::subtract(LayerId first, LayerId second) {
  return append_pair(Layer::Kind::subtract, first, second);
}

LayerId Network::multiply(LayerId first, LayerId second) {
  return append_pair(Layer::Kind::multiply, first, second);
}

LayerId Network::fill(LayerId source, LayerId fallback) {
  return append_pair(Layer::Kind::fill, source, fallback);
}

LayerId Network::mask(LayerId source, LayerId condition) {
  return append_pair(Layer::Kind::mask, source, condition);
}

LayerId Network::gather(std::vector<Element> elements) {
  if (elements.empty()) throw Misuse("there is nothing to gather");
  std::set<LayerId> sources;
  for (const auto [source, channel] : elements) {
    if (!readable(source).flat || channel < 0 || channel >= shape_of(source).channels)
      throw Misuse("layer {} is not flat, or has no channel {}", source, channel);
    sources.insert(source);
  }
  Layer layer = following(*sources.begin(), Layer::Kind::gather);
  layer.sources.assign(sources.begin(), sources.end());
  layer.out.channels = static_cast<int>(elements.size());
  layer.elements = std::move(elements);
  return append(std::move(layer));
}

void Network::add_output(std::string name, LayerId layer) {
  check_new_name(name);
  if (layer < 0 || layer > last()) throw Misuse("there is no layer {}", layer);
  if (name == next_state_name) {
    const auto state = std::ranges::find(layers_, Layer::Kind::state, &Layer::kind);
    if (state == layers_.end() || state->out != shape_of(layer) || !layers_[layer].flat)
      throw Misuse("{} needs a state of its own shape", name);
  }
  outputs_.push_back({.name = std::move(name), .layer = layer});
}

Parameters Network::initial_parameters(Random& random) const {
  Parameters parameters{.weights = std::vector<float>(weight_count_),
                        .statistics = std::vector<float>(statistic_count_)};
  for (const Layer& layer : layers_) {
    const auto weights =
        std::span(parameters.weights).subspan(layer.first_weight, layer.weight_count());
    const int channels = layer.out.channels;
    const auto draw = [&](int fan_out) {
      const double limit = std::sqrt(6.0 / (layer.taps() * layer.in.channels + fan_out));
      for (float& weight : weights) weight = static_cast<float>(random.uniform(-limit, limit));
    };
    switch (layer.kind) {
      case Layer::Kind::convolution:
        draw(layer.taps() * channels);
        break;
      case Layer::Kind::depthwise:
        draw(layer.taps());
        break;
      case Layer::Kind::dense:
        draw(channels);
        break;
      case Layer::Kind::finish:
        if (layer.finish.affine != Affine::batch_norm) break;
        std::ranges::fill(weights.first(channels), 1);
        std::fill_n(&parameters.statistics[layer.first_statistic + channels], channels, 1);
        break;
      case Layer::Kind::scale:
        std::ranges::fill(weights, 1);
        break;
      case Layer::Kind::image:
      case Layer::Kind::add:
      case Layer::Kind::upsample:
      case Layer::Kind::softmax:
      case Layer::Kind::boxes:
      case Layer::Kind::values:
      case Layer::Kind::state:
      case Layer::Kind::subtract:
      case Layer::Kind::multiply:
      case Layer::Kind::fill:
      case Layer::Kind::mask:
      case Layer::Kind::gather:
        break;
    }
  }
  return parameters;
}

std::size_t Network::value_count() const {
  std::size_t total = 0;
  for (const Layer& layer : layers_) total += layer.out.size();
  return total;
}

std::int64_t Network::macs() const {
  std::int64_t total = 0;
  for (const Layer& layer : layers_) total += layer.macs();
  return total;
}

const Layer& Network::readable(LayerId source) const {
  if (source < 0 || source > last()) throw Misuse("there is no layer {} to read", source);
  if (layers_[source].kind == Layer::Kind::boxes) throw Misuse("no layer can read boxes");
  return layers_[source];
}

Layer Network::following(LayerId source, Layer::Kind kind) const {
  const Layer& read = readable(source);
  return {.kind = kind, .sources = {source}, .in = read.out, .out = read.out, .flat = read.flat};
}

Layer Network::strided(LayerId source, Layer::Kind kind, int kernel, int stride) const {
  Layer layer = following(source, kind);
  require_image(layer, "a convolution");
  if (std::min(kernel, stride) < 1 || std::max(kernel, stride) > max_kernel)
    throw Misuse("a kernel and its stride must be from 1 to {}", max_kernel);
  layer.kernel = kernel;
  layer.stride = stride;
  layer.out.height = (layer.in.height + stride - 1) / stride;
  layer.out.width = (layer.in.width + stride - 1) / stride;
  return layer;
}

LayerId Network::append(Layer layer) {
  check_shape(layer.out);
  if (weight_count_ + layer.weight_count() > max_weight_count)
    throw Misuse("a network cannot have more than {} weights", max_weight_count);
  layer.first_weight = weight_count_;
  layer.first_statistic = statistic_count_;
  weight_count_ += layer.weight_count();
  if (layer.finish.affine == Affine::batch_norm) statistic_count_ += layer.weight_count();
  layers_.push_back(std::move(layer));
  return last();
}

LayerId Network::append_input(std::string name, Layer layer) {
  check_new_name(name);
  inputs_.push_back({.name = std::move(name), .layer = append(std::move(layer))});
  return last();
}

LayerId Network::append_pair(Layer::Kind kind, LayerId first, LayerId second) {
  Layer layer = following(first, kind);
  if (readable(second).out != layer.out || readable(second).flat != layer.flat)
    throw Misuse("layers {} and {} differ in shape, so they cannot be joined", first, second);
  layer.sources.push_back(second);
  return append(std::move(layer));
}

void Network::check_new_name(const std::string& name) const {
  const auto is_allowed = [](char letter) {
    return letter == '_' || (letter >= 'a' && letter <= 'z');
  };
  if (name.empty() || !std::ranges::all_of(name, is_allowed))
    throw Misuse("the name {:?} is not of lower-case letters and underscores", name);
  if (std::ranges::count(inputs_, name, &Port::name) +
          std::ranges::count(outputs_, name, &Port::name) >
      0)
    throw Misuse("two inputs or outputs are named {}", name);
}

}  // namespace brood::nn
