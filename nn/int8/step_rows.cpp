#include "nn/int8/step_rows.hpp"

#include <algorithm>

#include "nn/transposed.hpp"

namespace brood::nn {

std::vector<RowsView> batches_of(std::span<const float> pixels, const Steps& steps) {
  constexpr std::size_t cached_values = 1 << 18;
  std::size_t values = 0;
  for (const Step& step : steps.all) values += step.layer.out.size();
  const Shape image = steps[0].layer.in;
  const std::size_t most = std::max<std::size_t>(1, cached_values / values) * image.size();
  std::vector<RowsView> batches;
  for (std::size_t first = 0; first < pixels.size(); first += most) {
    const auto batch = pixels.subspan(first, std::min(most, pixels.size() - first));
    batches.emplace_back(batch.data(), std::ssize(batch) / image.channels, image.channels);
  }
  return batches;
}

Rows run_step(const Step& step, const Block& block, const std::vector<Rows>& earlier) {
  const Layer& layer = step.layer;
  const Rows& in = earlier[step.sources.front()];
  if (layer.kind == Layer::Kind::add) return in + earlier[step.sources.back()];
  if (layer.kind == Layer::Kind::upsample) return run_upsample(layer, in);
  if (step.pools()) return pooled(layer, in);
  if (!layer.is_linear()) return activated(in, layer.finish.activation);
  const std::vector<float> weights =
      transposed(block.weights, block.weights.size() / block.outputs, block.outputs);
  Rows out = run_linear(layer, weights.data(), in);
  for (auto row : out.rowwise()) row += RowView(block.bias.data(), block.outputs);
  return out;
}

}  // namespace brood::nn
