#include "nn/forward.hpp"

#include <algorithm>

#include "common/errors.hpp"
#include "nn/channel_map.hpp"
#include "nn/int8/integer_model.hpp"
#include "nn/layer_rows.hpp"

namespace brood::nn {
namespace {

using Eigen::Index;

/// Samples are run together until their layers hold so many values, which fit in a cache.
constexpr std::size_t values_at_once = 1 << 19;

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
      return band_of(layer, in) * input_scale;
    case Layer::Kind::convolution:
    case Layer::Kind::depthwise:
    case Layer::Kind::dense:
      return run_linear(layer, weights, in);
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
    const std::size_t size = network.layers()[ports[i].layer].in.size();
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
  if (model.int8) return {model.int8->run(Values(inputs[0].begin(), inputs[0].end()))};
  const std::size_t batch = std::max<std::size_t>(1, values_at_once / network.value_count());
  std::vector<Rows> values(network.layers().size());
  std::vector<Values> outputs(network.outputs().size());
  for (std::size_t first = 0; first < samples; first += batch) {
    const std::size_t count = std::min(batch, samples - first);
    for (auto given = inputs.begin(); const Port& port : network.inputs()) {
      const Shape shape = network.layers()[port.layer].in;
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
