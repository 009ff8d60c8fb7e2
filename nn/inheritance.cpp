#include "nn/inheritance.hpp"

#include <algorithm>
#include <numeric>

#include "nn/stages.hpp"

namespace brood::nn {
namespace {

int likeness(const Stage& one, const Stage& other) {
  if (one.linear->kind != other.linear->kind) return 0;
  const std::array alike{one.reduction == other.reduction,
                         one.spatial().stride == other.spatial().stride,
                         one.spatial().kernel == other.spatial().kernel,
                         (one.depthwise == nullptr) == (other.depthwise == nullptr),
                         one.inputs() == other.inputs(),
                         one.outputs() == other.outputs()};
  return 1 + static_cast<int>(std::ranges::count(alike, true));
}

/// For each of `stages` its like among `others`, or null. Both keep their order, as in the
/// alignment of two sequences, and the last goes with the last.
std::vector<const Stage*> aligned(const std::vector<Stage>& stages,
                                  const std::vector<Stage>& others) {
  std::vector best(stages.size(), std::vector<int>(others.size()));
  for (std::size_t i = 1; i < stages.size(); ++i) {
    for (std::size_t j = 1; j < others.size(); ++j) {
      best[i][j] = std::max({best[i - 1][j], best[i][j - 1],
                             best[i - 1][j - 1] + likeness(stages[i - 1], others[j - 1])});
    }
  }
  std::vector<const Stage*> likes(stages.size());
  likes.back() = &others.back();
  for (std::size_t i = stages.size() - 1, j = others.size() - 1; i > 0 && j > 0;) {
    if (best[i][j] == best[i - 1][j]) {
      --i;
    } else if (best[i][j] == best[i][j - 1]) {
      --j;
    } else {
      likes[--i] = &others[--j];
    }
  }
  return likes;
}

/// For each channel, the one of the parent that it continues.
using Sources = std::vector<std::optional<int>>;

Sources first_channels(int count, int parents_count) {
  Sources sources(count);
  for (int i = 0; i < std::min(count, parents_count); ++i) sources[i] = i;
  return sources;
}

/// In their own order.
Sources most_important(int count, const Eigen::ArrayXf& importance) {
  std::vector<int> channels(importance.size());
  std::iota(channels.begin(), channels.end(), 0);
  std::ranges::stable_sort(channels, std::greater(), [&](int one) { return importance[one]; });
  channels.resize(count);
  std::ranges::sort(channels);
  return {channels.begin(), channels.end()};
}

/// With just `count` channels, of which none continues one that the parent lacks.
Sources limited(Sources sources, int count, int parents_count) {
  sources.resize(count);
  for (std::optional<int>& source : sources) {
    if (source >= parents_count) source.reset();
  }
  return sources;
}

/// The classes are a model's last outputs.
void match_classes(Sources& sources, const Model& child, const Model& parent) {
  const auto classes = child.description.value("classes", std::vector<std::string>());
  const auto known = parent.description.value("classes", std::vector<std::string>());
  const auto first = parent.network.output().channels - std::ssize(known);
  if (first < 0 || classes.size() > sources.size()) return;
  for (auto source = sources.end() - std::ssize(classes); const std::string& name : classes) {
    const auto found = std::ranges::find(known, name);
    *source++ =
        found == known.end() ? std::nullopt : std::optional<int>(first + (found - known.begin()));
  }
}

/// A kernel is cropped or padded. A dense layer on another number of pixels reads them all alike.
Eigen::MatrixXf with_taps_of(const Layer& layer, const Layer& like,
                             const Eigen::MatrixXf& filters) {
  if (layer.taps() == like.taps()) return filters;
  if (layer.kind == Layer::Kind::dense || like.kind == Layer::Kind::dense)
    return filters.rowwise().sum().replicate(1, layer.taps()) / layer.taps();
  Eigen::MatrixXf result = Eigen::MatrixXf::Zero(filters.rows(), layer.taps());
  const int shift = (like.kernel - layer.kernel) / 2;
  for (int tap = 0; tap < layer.taps(); ++tap) {
    const int y = tap / layer.kernel + shift;
    const int x = tap % layer.kernel + shift;
    if (std::min(x, y) >= 0 && std::max(x, y) < like.kernel)
      result.col(tap) = filters.col(y * like.kernel + x);
  }
  return result;
}

/// The depthwise kernel that comes closest to all the filters, by power iteration.
Eigen::VectorXf common_kernel(const Eigen::MatrixXf& filters, Eigen::VectorXf kernel) {
  for (int step = 0; step < 10; ++step)
    kernel = (filters.transpose() * (filters * kernel)).normalized();
  return kernel;
}

class Heir {
 public:
  Heir(Parameters& own, const Parameters& parents) : own_(own), parents_(parents) {}

  void take(const Stage& stage, const Stage& like, const Sources& inputs, const Sources& sources) {
    for (int input = 0; input < stage.inputs(); ++input) {
      Eigen::MatrixXf filters = Eigen::MatrixXf::Zero(like.outputs(), stage.linear->taps());
      const std::optional<int> read = inputs[input];
      if (read) filters = linear_part(stage, like, input, *read);
      for (int output = 0; output < stage.outputs(); ++output) {
        const std::optional<int> source = sources[output];
        for (int tap = 0; source && tap < filters.cols(); ++tap)
          weight(stage, output, tap, input) = filters(*source, tap);
        if (source && read) taken_ += filters.cols();
      }
    }
    for (std::size_t i = 0; i < std::min(stage.affines.size(), like.affines.size()); ++i)
      take_affine(*stage.affines[i], *like.affines[i], sources);
  }

  /// A little of the random weights stays, so that its channels can come to differ.
  void pass_through(const Stage& stage) {
    if (stage.linear->kind == Layer::Kind::dense) return;
    const auto centre_of = [](const Layer& layer) { return layer.taps() / 2; };
    for (const Layer* layer : {stage.depthwise, stage.linear}) {
      if (layer != nullptr) weights_of(*layer) *= 0.1F;
    }
    for (int channel = 0; channel < std::min(stage.inputs(), stage.outputs()); ++channel) {
      weight(stage, channel, centre_of(*stage.linear), channel) = 1;
      if (const Layer* layer = stage.depthwise)
        weights_of(*layer)[channel * layer->taps() + centre_of(*layer)] = 1;
    }
  }

  Eigen::Index taken() const { return taken_; }

 private:
  Eigen::Map<Eigen::VectorXf> weights_of(const Layer& layer) {
    return {&own_.weights[layer.first_weight], static_cast<Eigen::Index>(layer.weight_count())};
  }
  float& weight(const Stage& stage, int output, int tap, int input) {
    return weights_of(
        *stage.linear)[(output * stage.linear->taps() + tap) * stage.inputs() + input];
  }

  /// Gives an input's weights in the linear layer, and sets those in the depthwise one.
  Eigen::MatrixXf linear_part(const Stage& stage, const Stage& like, int input, int source) {
    Eigen::MatrixXf filters =
        with_taps_of(stage.spatial(), like.spatial(), like.filters(parents_.weights, source));
    if (stage.depthwise == nullptr) return filters;
    auto kernel = weights_of(*stage.depthwise).segment(input * filters.cols(), filters.cols());
    taken_ += kernel.size();
    if (like.depthwise == nullptr) {
      kernel = common_kernel(filters, kernel);
    } else {
      const Eigen::Index taps = like.depthwise->taps();
      const float* const first = &parents_.weights[like.depthwise->first_weight + source * taps];
      kernel = with_taps_of(*stage.depthwise, *like.depthwise, Eigen::MatrixXf::Map(first, 1, taps))
                   .transpose();
    }
    return filters * kernel / (kernel.squaredNorm() + 1e-30F);
  }

  void take_affine(const Layer& layer, const Layer& like, const Sources& sources) {
    if (layer.finish.affine != like.finish.affine) return;
    const bool normalises = layer.finish.affine == Affine::batch_norm;
    for (std::size_t half = 0; half < (normalises ? 2U : 1U); ++half) {
      for (std::size_t channel = 0; channel < sources.size(); ++channel) {
        const std::optional<int> source = sources[channel];
        if (!source) continue;
        const std::size_t to = half * layer.out.channels + channel;
        const std::size_t from = half * like.out.channels + *source;
        own_.weights[layer.first_weight + to] = parents_.weights[like.first_weight + from];
        ++taken_;
        if (!normalises) continue;
        own_.statistics[layer.first_statistic + to] =
            parents_.statistics[like.first_statistic + from];
      }
    }
  }

  Parameters& own_;
  const Parameters& parents_;
  Eigen::Index taken_ = 0;
};

}  // namespace

double inherit(Model& child, const Model& parent) {
  const std::vector<Stage> stages = stages_of(child.network);
  const std::vector<Stage> others = stages_of(parent.network);
  if (stages.empty() || others.empty()) return 0;
  const std::vector<const Stage*> likes = aligned(stages, others);
  Heir heir(child.parameters, parent.parameters);
  std::vector<Sources> sources(stages.size());  // Of each stage's outputs.
  for (std::size_t i = 0; i < stages.size(); ++i) {
    const Stage& stage = stages[i];
    const Stage* const like = likes[i];
    const Sources inputs = stage.group_read ? sources[*stage.group_read]
                                            : first_channels(stage.inputs(), stage.inputs());
    if (like == nullptr) {
      sources[i] = limited(inputs, stage.outputs(), max_channels);
      heir.pass_through(stage);
      continue;
    }
    if (stage.group != i) {
      sources[i] = limited(sources[stage.group], stage.outputs(), like->outputs());
    } else if (stage.outputs() < like->outputs() && i + 1 < stages.size()) {
      sources[i] =
          most_important(stage.outputs(), importance_of(like->group, others, parent.parameters));
    } else {
      sources[i] = first_channels(stage.outputs(), like->outputs());
    }
    if (i + 1 == stages.size()) match_classes(sources[i], child, parent);
    heir.take(stage, *like, limited(inputs, stage.inputs(), like->inputs()), sources[i]);
  }
  return static_cast<double>(heir.taken()) / static_cast<double>(child.network.weight_count());
}

}  // namespace brood::nn
