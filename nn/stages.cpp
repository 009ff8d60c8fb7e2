#include "nn/stages.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

namespace brood::nn {
namespace {

void unite_groups(std::vector<Stage>& stages, std::size_t one, std::size_t other) {
  const auto [kept, ended] = std::minmax(one, other);
  for (Stage& stage : stages) {
    if (stage.group == ended) stage.group = kept;
    if (stage.group_read == ended) stage.group_read = kept;
  }
}

const Layer* batch_norm_of(const Stage& stage) {
  const bool has_one =
      !stage.affines.empty() && stage.affines.back()->finish.affine == Affine::batch_norm;
  return has_one ? stage.affines.back() : nullptr;
}

/// Of max(0, x), where x is normal.
float variance_after_relu(float mean, float deviation) {
  const float ratio = mean / deviation;
  const float positive = std::erfc(-ratio / std::numbers::sqrt2_v<float>) / 2;
  const float density = std::exp(-ratio * ratio / 2) / std::sqrt(2 * std::numbers::pi_v<float>);
  const float first_moment = mean * positive + deviation * density;
  const float second_moment =
      (mean * mean + deviation * deviation) * positive + mean * deviation * density;
  return std::max(0.0F, second_moment - first_moment * first_moment);
}

/// Without a batch norm nothing is known of a channel, and all count alike.
float variance_of(const Stage& stage, const Parameters& parameters, int channel) {
  const Layer* norm = batch_norm_of(stage);
  if (norm == nullptr) return 1;
  const float deviation = std::abs(parameters.weights[norm->first_weight + channel]) + 1e-6F;
  const float mean = parameters.weights[norm->first_weight + stage.outputs() + channel];
  return norm->finish.activation == Activation::relu ? variance_after_relu(mean, deviation)
                                                     : deviation * deviation;
}

/// By how much the variance of each output grows with that of its weighted sum.
Eigen::VectorXf gains_of(const Stage& stage, const Parameters& parameters) {
  const Layer* norm = batch_norm_of(stage);
  return Eigen::VectorXf::NullaryExpr(stage.outputs(), [&](Eigen::Index output) {
    if (norm == nullptr) return 1.0F;
    return variance_of(stage, parameters, static_cast<int>(output)) /
           (parameters.statistics[norm->first_statistic + stage.outputs() + output] + norm_epsilon);
  });
}

}  // namespace

Eigen::MatrixXf Stage::filters(const std::vector<float>& weights, int input) const {
  const int taps = spatial().taps();
  const float* const first = &weights[linear->first_weight + input];
  return Eigen::MatrixXf::NullaryExpr(outputs(), taps, [&](auto output, auto tap) {
    if (depthwise == nullptr) return first[(output * taps + tap) * inputs()];
    return first[output * inputs()] *
           weights[depthwise->first_weight + std::ptrdiff_t{input} * taps + tap];
  });
}

std::vector<Stage> stages_of(const Network& network) {
  std::vector<Stage> stages;
  std::vector<std::optional<std::size_t>> makers;  // For each layer, the stage of its channels.
  const auto group_of = [&](LayerId layer) -> std::optional<std::size_t> {
    const std::optional<std::size_t> maker = makers[layer];
    return maker ? std::optional(stages[*maker].group) : std::nullopt;
  };
  const Layer* depthwise = nullptr;
  for (const Layer& layer : network.layers()) {
    std::optional<std::size_t> maker;
    if (!layer.sources.empty()) maker = makers[layer.sources.front()];
    switch (layer.kind) {
      case Layer::Kind::depthwise:
        depthwise = &layer;
        break;
      case Layer::Kind::convolution:
      case Layer::Kind::dense: {
        maker = stages.size();
        Stage stage{.depthwise = std::exchange(depthwise, nullptr),
                    .linear = &layer,
                    .group = stages.size(),
                    .group_read = group_of(layer.sources.front())};
        stage.reduction = std::lround(1.0 * network.input().width / stage.spatial().in.width);
        stages.push_back(std::move(stage));
        break;
      }
      case Layer::Kind::finish:
        if (layer.finish.affine != Affine::none && maker) stages[*maker].affines.push_back(&layer);
        break;
      case Layer::Kind::add: {
        const auto one = group_of(layer.sources.front());
        const auto other = group_of(layer.sources.back());
        if (one && other) unite_groups(stages, *one, *other);
        break;
      }
      // These have no weights that a training learns.
      case Layer::Kind::image:
      case Layer::Kind::upsample:
      case Layer::Kind::softmax:
      case Layer::Kind::boxes:
      case Layer::Kind::values:
      case Layer::Kind::state:
      case Layer::Kind::scale:
      case Layer::Kind::subtract:
      case Layer::Kind::multiply:
      case Layer::Kind::fill:
      case Layer::Kind::mask:
      case Layer::Kind::gather:
        break;
    }
    makers.push_back(maker);
  }
  return stages;
}

Eigen::ArrayXf importance_of(std::size_t group, const std::vector<Stage>& stages,
                             const Parameters& parameters) {
  const int channels = stages[group].outputs();
  Eigen::ArrayXf variances = Eigen::ArrayXf::Zero(channels);
  for (const Stage& stage : stages) {
    for (int channel = 0; stage.group == group && channel < channels; ++channel)
      variances[channel] += variance_of(stage, parameters, channel);
  }
  Eigen::ArrayXf importance = Eigen::ArrayXf::Zero(channels);
  for (const Stage& reader : stages) {
    if (reader.group_read != group || reader.inputs() != channels) continue;
    const Eigen::VectorXf gains = gains_of(reader, parameters);
    Eigen::ArrayXf shares = variances;
    for (int channel = 0; channel < channels; ++channel)
      shares[channel] *=
          gains.dot(reader.filters(parameters.weights, channel).rowwise().squaredNorm());
    importance += shares / (shares.sum() + 1e-30F);
  }
  return importance;
}

}  // namespace brood::nn
