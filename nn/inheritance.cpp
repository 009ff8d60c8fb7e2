#include "nn/inheritance.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <optional>

namespace brood::nn {
namespace {

/// A convolution, separable or not, or a dense layer, with its biases and batch norms.
struct Stage {
  const Layer& spatial() const { return depthwise != nullptr ? *depthwise : *linear; }
  int inputs() const { return linear->in.channels; }
  int outputs() const { return linear->out.channels; }

  const Layer* depthwise = nullptr;
  const Layer* linear = nullptr;
  std::vector<const Layer*> affines = {};
  long reduction = 1;  // The image's width over that of the stage's input.
};

std::vector<Stage> stages_of(const Network& network) {
  std::vector<Stage> stages;
  const Layer* depthwise = nullptr;
  for (const Layer& layer : network.layers()) {
    switch (layer.kind) {
      case Layer::Kind::depthwise:
        depthwise = &layer;
        break;
      case Layer::Kind::convolution:
      case Layer::Kind::dense: {
        Stage& stage = stages.emplace_back(std::exchange(depthwise, nullptr), &layer);
        stage.reduction = std::lround(1.0 * network.input().width / stage.spatial().in.width);
        break;
      }
      case Layer::Kind::finish:
        if (layer.finish.affine != Affine::none && !stages.empty())
          stages.back().affines.push_back(&layer);
        break;
      // These have no weights that a training learns.
      case Layer::Kind::image:
      case Layer::Kind::add:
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
  }
  return stages;
}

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

/// For each output channel of a stage, the one of its like that it continues.
using Sources = std::vector<std::optional<int>>;

Sources first_channels(const Stage& stage, const Stage& like) {
  Sources sources(stage.outputs());
  for (int i = 0; i < std::min(stage.outputs(), like.outputs()); ++i) sources[i] = i;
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

/// What a stage does with one input channel, as [output][tap].
Eigen::MatrixXf filters_of(const Stage& stage, const std::vector<float>& weights, int input) {
  const int taps = stage.spatial().taps();
  const float* const linear = &weights[stage.linear->first_weight + input];
  return Eigen::MatrixXf::NullaryExpr(stage.outputs(), taps, [&](auto output, auto tap) {
    if (stage.depthwise == nullptr) return linear[(output * taps + tap) * stage.inputs()];
    return linear[output * stage.inputs()] *
           weights[stage.depthwise->first_weight + std::ptrdiff_t{input} * taps + tap];
  });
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

  void take(const Stage& stage, const Stage& like, const Sources& sources) {
    for (int input = 0; input < stage.inputs(); ++input) {
      Eigen::MatrixXf filters = Eigen::MatrixXf::Zero(like.outputs(), stage.linear->taps());
      if (input < like.inputs()) filters = linear_part(stage, like, input);
      for (int output = 0; output < stage.outputs(); ++output) {
        const std::optional<int> source = sources[output];
        for (int tap = 0; source && tap < filters.cols(); ++tap)
          weight(stage, output, tap, input) = filters(*source, tap);
        if (source && input < like.inputs()) taken_ += filters.cols();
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
  Eigen::MatrixXf linear_part(const Stage& stage, const Stage& like, int input) {
    Eigen::MatrixXf filters =
        with_taps_of(stage.spatial(), like.spatial(), filters_of(like, parents_.weights, input));
    if (stage.depthwise == nullptr) return filters;
    auto kernel = weights_of(*stage.depthwise).segment(input * filters.cols(), filters.cols());
    taken_ += kernel.size();
    if (like.depthwise == nullptr) {
      kernel = common_kernel(filters, kernel);
    } else {
      const Eigen::Index taps = like.depthwise->taps();
      const float* const first = &parents_.weights[like.depthwise->first_weight + input * taps];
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
  for (std::size_t i = 0; i < stages.size(); ++i) {
    if (likes[i] == nullptr) {
      heir.pass_through(stages[i]);
      continue;
    }
    Sources sources = first_channels(stages[i], *likes[i]);
    if (i + 1 == stages.size()) match_classes(sources, child, parent);
    heir.take(stages[i], *likes[i], sources);
  }
  return static_cast<double>(heir.taken()) / static_cast<double>(child.network.weight_count());
}

}  // namespace brood::nn
