#include "nn/forward.hpp"

#include <Eigen/Core>
#include <algorithm>

#include "common/errors.hpp"
#include "nn/channel_map.hpp"

namespace brood::nn {
namespace {

using Eigen::Index;
/// A row for each pixel of each sample, and a column for each channel.
using Rows = Eigen::Array<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using RowsView = Eigen::Map<const Rows>;
using RowView = Eigen::Map<const Eigen::Array<float, 1, Eigen::Dynamic>>;

/// Samples are run together until their layers hold so many values, which fit in a cache.
constexpr std::size_t values_at_once = 1 << 19;
/// A convolution multiplies so many windows by its weights at a time.
constexpr Index windows_at_once = 256;

struct Position {
  static Position of_row(Index row, Shape shape) {
    return {.sample = row / shape.pixels(),
            .y = row / shape.width % shape.height,
            .x = row % shape.width};
  }
  Index row_in(Shape shape) const { return (sample * shape.height + y) * shape.width + x; }

  Index sample;
  Index y;
  Index x;
};

Rows rows_for(const Layer& layer, const Rows& in) {
  return Rows::Zero(in.rows() / layer.in.pixels() * layer.out.pixels(), layer.out.channels);
}

/// The input's pixels that a convolution reads for one pixel of its output.
class Windows {
 public:
  explicit Windows(const Layer& layer)
      : layer_(layer),
        top_(layer.padding_before(layer.in.height)),
        left_(layer.padding_before(layer.in.width)) {}

  /// Calls `visit(first_tap, first_input_row, count)` for each line of a window, less its padding.
  void each_line(Index output_row, const auto& visit) const {
    const Position out = Position::of_row(output_row, layer_.out);
    const Index top = out.y * layer_.stride - top_;
    const Index left = out.x * layer_.stride - left_;
    const Index x = std::max<Index>(left, 0);
    const Index count = std::min<Index>(left + layer_.kernel, layer_.in.width) - x;
    const Index bottom = std::min<Index>(top + layer_.kernel, layer_.in.height);
    for (Index y = std::max<Index>(top, 0); y < bottom; ++y) {
      visit((y - top) * layer_.kernel + x - left, Position{out.sample, y, x}.row_in(layer_.in),
            count);
    }
  }

 private:
  const Layer& layer_;
  Index top_;
  Index left_;
};

/// Of `count` inputs, each as long as one output's weights.
void multiply_by_weights(const float* inputs, Index count, const Layer& layer, const float* weights,
                         float* outputs) {
  const Index length = Index{layer.taps()} * layer.in.channels;
  Eigen::Map<Rows>(outputs, count, layer.out.channels).matrix().noalias() =
      RowsView(inputs, count, length).matrix() *
      RowsView(weights, layer.out.channels, length).matrix().transpose();
}

Rows run_dense(const Layer& layer, const float* weights, const Rows& in) {
  Rows out = rows_for(layer, in);
  multiply_by_weights(in.data(), out.rows(), layer, weights, out.data());
  return out;
}

Rows run_convolution(const Layer& layer, const float* weights, const Rows& in) {
  if (layer.kernel == 1 && layer.stride == 1) return run_dense(layer, weights, in);
  Rows out = rows_for(layer, in);
  const Windows windows(layer);
  const Index channels = layer.in.channels;
  for (Index first = 0; first < out.rows(); first += windows_at_once) {
    const Index count = std::min(windows_at_once, out.rows() - first);
    Rows copies = Rows::Zero(count, layer.taps() * channels);
    for (Index i = 0; i < count; ++i) {
      windows.each_line(first + i, [&](Index tap, Index row, Index pixels) {
        std::copy_n(&in(row, 0), pixels * channels, &copies(i, tap * channels));
      });
    }
    multiply_by_weights(copies.data(), count, layer, weights, &out(first, 0));
  }
  return out;
}

Rows run_depthwise(const Layer& layer, const float* weights, const Rows& in) {
  Rows out = rows_for(layer, in);
  const Windows windows(layer);
  const Rows taps = RowsView(weights, layer.out.channels, layer.taps()).transpose();
  for (Index i = 0; i < out.rows(); ++i) {
    windows.each_line(i, [&](Index tap, Index row, Index pixels) {
      for (Index x = 0; x < pixels; ++x) out.row(i) += in.row(row + x) * taps.row(tap + x);
    });
  }
  return out;
}

Rows activated(Rows x, Activation activation) {
  switch (activation) {
    case Activation::elu:
      return x.max(0) + (x.min(0).exp() - 1);
    case Activation::hard_sigmoid:
      return (0.2F * x + 0.5F).max(0).min(1);
    case Activation::relu:
      return x.max(0);
    case Activation::selu:
      return selu_scale * (x.max(0) + selu_alpha * (x.min(0).exp() - 1));
    case Activation::sigmoid:
      return x.logistic();
    case Activation::tanh:
      return x.tanh();
    case Activation::linear:
      break;
  }
  return x;
}

Rows pooled(const Layer& layer, const Rows& in) {
  Rows out = rows_for(layer, in);
  for (Index i = 0; i < out.rows(); ++i) {
    const auto [sample, y, x] = Position::of_row(i, layer.out);
    const Index upper = Position{sample, 2 * y, 2 * x}.row_in(layer.in);
    const Index lower = upper + layer.in.width;
    if (layer.finish.pooling == Pooling::maximum) {
      out.row(i) = in.row(upper).max(in.row(upper + 1)).max(in.row(lower)).max(in.row(lower + 1));
    } else {
      out.row(i) = 0.25F * (in.row(upper) + in.row(upper + 1) + in.row(lower) + in.row(lower + 1));
    }
  }
  return out;
}

Rows run_finish(const Layer& layer, const Parameters& parameters, const Rows& in) {
  const ChannelMap map = ChannelMap::of(layer, parameters);
  const RowView factors(map.factors.data(), in.cols());
  const RowView offsets(map.offsets.data(), in.cols());
  Rows out(in.rows(), in.cols());
  for (Index i = 0; i < in.rows(); ++i) out.row(i) = in.row(i) * factors + offsets;
  out = activated(std::move(out), layer.finish.activation);
  if (layer.finish.pooling != Pooling::none) return pooled(layer, out);
  return out;
}

Rows run_upsample(const Layer& layer, const Rows& in) {
  Rows out = rows_for(layer, in);
  for (Index i = 0; i < out.rows(); ++i) {
    const auto [sample, y, x] = Position::of_row(i, layer.out);
    out.row(i) = in.row(Position{sample, y / 2, x / 2}.row_in(layer.in));
  }
  return out;
}

Rows run_softmax(Rows rows) {
  for (auto row : rows.rowwise()) {
    row = (row - row.maxCoeff()).exp();
    row /= row.sum();
  }
  return rows;
}

Rows run_boxes(const Layer& layer, Shape image, const Rows& in) {
  const float cell_width = static_cast<float>(layer.stride) / static_cast<float>(image.width);
  const float cell_height = static_cast<float>(layer.stride) / static_cast<float>(image.height);
  Rows out = in.logistic();
  for (Index i = 0; i < in.rows(); ++i) {
    const Position cell = Position::of_row(i, layer.in);
    out(i, 0) = (static_cast<float>(cell.x) + 0.5F + in(i, 0)) * cell_width;
    out(i, 1) = (static_cast<float>(cell.y) + 0.5F + in(i, 1)) * cell_height;
    out(i, 2) = std::exp(in(i, 2)) * cell_width;
    out(i, 3) = std::exp(in(i, 3)) * cell_height;
  }
  return out;
}

Rows run_gather(const Layer& layer, const std::vector<Rows>& earlier) {
  Rows out = rows_for(layer, earlier[layer.sources.front()]);
  for (Index column = 0; const Element& element : layer.elements)
    out.col(column++) = earlier[element.layer].col(element.channel);
  return out;
}

/// `earlier` has the values of the layers before it, and those that were fed to the inputs.
Rows run_layer(const Model& model, LayerId id, const std::vector<Rows>& earlier) {
  const Layer& layer = model.network.layers()[id];
  const float* weights = model.parameters.weights.data() + layer.first_weight;
  const Rows& in = earlier[layer.sources.empty() ? id : layer.sources.front()];
  switch (layer.kind) {
    case Layer::Kind::image:
      return in * input_scale;
    case Layer::Kind::convolution:
      return run_convolution(layer, weights, in);
    case Layer::Kind::depthwise:
      return run_depthwise(layer, weights, in);
    case Layer::Kind::dense:
      return run_dense(layer, weights, in);
    case Layer::Kind::finish:
      return run_finish(layer, model.parameters, in);
    case Layer::Kind::add:
      return in + earlier[layer.sources.back()];
    case Layer::Kind::upsample:
      return run_upsample(layer, in);
    case Layer::Kind::softmax:
      return run_softmax(in);
    case Layer::Kind::boxes:
      return run_boxes(layer, model.network.input(), in);
    case Layer::Kind::scale:
      return in.rowwise() * RowView(weights, in.cols());
    case Layer::Kind::subtract:
      return in - earlier[layer.sources.back()];
    case Layer::Kind::multiply:
      return in * earlier[layer.sources.back()];
    case Layer::Kind::fill:
      return in.isNaN().select(earlier[layer.sources.back()], in);
    case Layer::Kind::mask:
      return (earlier[layer.sources.back()] > 0).select(in, NAN);
    case Layer::Kind::gather:
      return run_gather(layer, earlier);
    case Layer::Kind::values:
    case Layer::Kind::state:
      break;
  }
  return in;
}

template <class Number>
std::size_t count_samples(const Network& network,
                          const std::vector<std::span<const Number>>& inputs) {
  const std::vector<Port>& ports = network.inputs();
  if (inputs.size() != ports.size())
    throw Error("the model takes {} inputs, but was given {}", ports.size(), inputs.size());
  const std::size_t samples = inputs.at(0).size() / network.input().size();
  for (std::size_t i = 0; i < ports.size(); ++i) {
    const std::size_t size = network.shape_of(ports[i].layer).size();
    if (inputs[i].size() != samples * size) {
      throw Error("the model takes {} values of `{}` for each of {} samples, but was given {}",
                  size, ports[i].name, samples, inputs[i].size());
    }
  }
  return samples;
}

template <class Number>
std::vector<Values> run_model(const Model& model,
                              const std::vector<std::span<const Number>>& inputs) {
  const Network& network = model.network;
  const std::size_t samples = count_samples(network, inputs);
  const std::size_t batch = std::max<std::size_t>(1, values_at_once / network.value_count());
  std::vector<Rows> values(network.layers().size());
  std::vector<Values> outputs(network.outputs().size());
  for (std::size_t first = 0; first < samples; first += batch) {
    const std::size_t count = std::min(batch, samples - first);
    for (auto given = inputs.begin(); const Port& port : network.inputs()) {
      const Shape shape = network.shape_of(port.layer);
      values[port.layer].resize(static_cast<Index>(count) * shape.pixels(), shape.channels);
      std::ranges::copy(given++->subspan(first * shape.size(), count * shape.size()),
                        values[port.layer].data());
    }
    for (LayerId id = 0; id <= network.last(); ++id) values[id] = run_layer(model, id, values);
    for (auto output = outputs.begin(); const Port& port : network.outputs()) {
      const Rows& rows = values[port.layer];
      output->insert(output->end(), rows.data(), rows.data() + rows.size());
      ++output;
    }
  }
  return outputs;
}

}  // namespace

std::vector<Values> forward(const Model& model, const std::vector<Values>& inputs) {
  return run_model(model, std::vector<std::span<const float>>(inputs.begin(), inputs.end()));
}

std::vector<std::vector<double>> forward_doubles(const Model& model,
                                                 std::vector<std::vector<double>> inputs) {
  const auto [input_origins, output_origins] = model.doubles.value_or(Doubles());
  const std::vector<double> rows = inputs.at(0);
  for (std::size_t i = 0; model.doubles && i < rows.size(); ++i)
    inputs[0][i] -= input_origins[i % input_origins.size()];
  std::vector<Values> floats;
  floats.reserve(inputs.size());
  for (const std::vector<double>& input : inputs) floats.emplace_back(input.begin(), input.end());

  std::vector<std::vector<double>> outputs;
  for (const Values& output : forward(model, floats))
    outputs.emplace_back(output.begin(), output.end());
  for (std::size_t i = 0; model.doubles && i < outputs[0].size(); ++i) {
    const auto [constant, input] = output_origins[i % output_origins.size()];
    const std::size_t row = i / output_origins.size() * input_origins.size();
    const double given = input < 0 ? 0 : rows[row + input];
    outputs[0][i] += constant + (std::isnan(given) ? input_origins[input] : given);
  }
  return outputs;
}

Values decode(const Model& model, const Values& values) {
  const Layer& last = model.network.layers().back();
  std::vector<Rows> earlier(model.network.layers().size());
  earlier[last.sources.front()] =
      RowsView(values.data(), std::ssize(values) / last.in.channels, last.in.channels);
  const Rows decoded = run_layer(model, model.network.last(), earlier);
  return {decoded.data(), decoded.data() + decoded.size()};
}

Values forward(const Model& model, std::span<const std::uint8_t> pixels) {
  return std::move(run_model<std::uint8_t>(model, {pixels}).at(0));
}

}  // namespace brood::nn
