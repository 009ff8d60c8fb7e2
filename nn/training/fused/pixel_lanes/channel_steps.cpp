#include "nn/training/fused/pixel_lanes/channel_steps.hpp"

#include <algorithm>

#include "nn/training/noise.hpp"

namespace brood::nn::fused::pixel_lanes {
namespace {

using Pass = Engine::Pass;
using Step = std::unique_ptr<ChannelStep>;

class ImageStep : public ChannelStep {
 public:
  ImageStep(int stride, const Grid& grid, Group group)
      : stride_(stride), grid_(grid), phase_stride_(Planes::stride_for(grid, group.samples)) {}

  void forward(const Pass& pass, Part part, float* out) override {
    for (int i = 0; i < part.samples; ++i) {
      const int sample = part.first_sample + i;
      kernels().split_image({.bytes = pass.batch.plane(sample, part.channel),
                             .shape = pass.batch.shape(),
                             .offset = pass.batch.offset(sample)},
                            stride_, grid_, {out + i * grid_.size, phase_stride_});
    }
  }
  void backward(const Pass& /*pass*/, Part /*part*/, float* /*out_gradient*/,
                std::span<float> /*gradients*/) override {}

 private:
  int stride_;
  const Grid& grid_;
  std::size_t phase_stride_;
};

class StoredStep : public ChannelStep {
 public:
  explicit StoredStep(StoredLayer& layer) : layer_(layer) {}

  void forward(const Pass& /*pass*/, Part part, float* out) override { layer_.read(part, out); }
  void backward(const Pass& /*pass*/, Part part, float* out_gradient,
                std::span<float> /*gradients*/) override {
    layer_.add_gradient(part, out_gradient);
  }

 private:
  StoredLayer& layer_;
};

/// Gives the four phases of its source.
class SplitStep : public ChannelStep {
 public:
  SplitStep(Step source, const Grid& fine, const Grid& coarse, Group group)
      : source_(std::move(source)),
        fine_(fine),
        coarse_(coarse),
        phase_stride_(Planes::stride_for(coarse, group.samples)),
        whole_(group.planes(fine, 1)) {}

  void forward(const Pass& pass, Part part, float* out) override {
    source_->forward(pass, part, whole_[0]);
    kernels().split({fine_, part.samples}, whole_[0], coarse_, {out, phase_stride_});
  }
  void backward(const Pass& pass, Part part, float* out_gradient,
                std::span<float> gradients) override {
    // A pooling leaves out an odd last row or column, whose gradient is zero.
    if (2 * coarse_.height < fine_.height || 2 * coarse_.width < fine_.width)
      std::fill_n(whole_[0], part.samples * fine_.size, 0.0F);
    kernels().interleave(coarse_, {out_gradient, phase_stride_}, {fine_, part.samples}, whole_[0]);
    source_->backward(pass, part, whole_[0], gradients);
  }

 private:
  Step source_;
  const Grid& fine_;
  const Grid& coarse_;
  std::size_t phase_stride_;
  Planes whole_;  // The source's values, and then their gradient.
};

class DepthwiseStep : public ChannelStep {
 public:
  DepthwiseStep(Step source, const Layer& layer, const Grid& grid, Group group)
      : source_(std::move(source)),
        layer_(layer),
        grid_(grid),
        taps_(taps_of(layer, grid)),
        weighted_(taps_.size()),
        in_(group.planes(grid, phase_count(layer.stride))),
        in_gradient_(group.planes(grid, phase_count(layer.stride))) {
    std::ranges::stable_sort(taps_, {}, &Tap::phase);
  }

  void forward(const Pass& pass, Part part, float* out) override {
    source_->forward(pass, part, in_[0]);
    const float* const weights = &pass.parameters.weights[first_weight(part)];
    for (auto weighted = weighted_.begin(); const Tap& tap : taps_)
      *weighted++ = {.shift = in_[tap.phase] - in_[0] + tap.shift, .weight = weights[tap.index]};
    kernels().filter({grid_, part.samples}, weighted_, in_[0], out);
  }

  void backward(const Pass& pass, Part part, float* out_gradient,
                std::span<float> gradients) override {
    std::fill_n(out_gradient - grid_.reach(), grid_.reach(), 0.0F);  // The planes may be borrowed.
    for (std::size_t first = 0, end = 0; first < taps_.size(); first = end) {
      const int phase = taps_[first].phase;
      for (; end < taps_.size() && taps_[end].phase == phase; ++end)
        weighted_[end].shift = taps_[end].shift;
      kernels().filter_backward({grid_, part.samples},
                                std::span(weighted_).subspan(first, end - first), in_[phase],
                                out_gradient, in_gradient_[phase]);
    }
    for (auto weighted = weighted_.begin(); const Tap& tap : taps_)
      gradients[first_weight(part) + tap.index] += weighted++->gradient;
    source_->backward(pass, part, in_gradient_[0], gradients);
  }

 private:
  std::size_t first_weight(Part part) const {
    return layer_.first_weight + part.channel * taps_.size();
  }

  Step source_;
  const Layer& layer_;
  const Grid& grid_;
  std::vector<Tap> taps_;
  std::vector<FilterTap> weighted_;  // The same taps, for the current channel.
  Planes in_;
  Planes in_gradient_;
};

/// Its source gives four phases.
class PoolingStep : public ChannelStep {
 public:
  PoolingStep(Step source, Pooling pooling, const Grid& grid, Group group)
      : source_(std::move(source)),
        pooling_(pooling),
        grid_(grid),
        in_(group.planes(grid, 4)),
        in_gradient_(group.planes(grid, 4)) {}

  void forward(const Pass& pass, Part part, float* out) override {
    source_->forward(pass, part, in_[0]);
    kernels().pool({grid_, part.samples}, pooling_, in_, out);
  }
  void backward(const Pass& pass, Part part, float* out_gradient,
                std::span<float> gradients) override {
    kernels().pool_backward({grid_, part.samples}, pooling_, in_, out_gradient, in_gradient_);
    source_->backward(pass, part, in_gradient_[0], gradients);
  }

 private:
  Step source_;
  Pooling pooling_;
  const Grid& grid_;
  Planes in_;
  Planes in_gradient_;
};

class DropoutStep : public ChannelStep {
 public:
  DropoutStep(Step source, LayerId id, const Layer& layer, const Grid& grid, Group group)
      : source_(std::move(source)),
        id_(id),
        layer_(layer),
        grid_(grid),
        in_gradient_(group.planes(grid, 1)) {}

  void forward(const Pass& pass, Part part, float* out) override {
    source_->forward(pass, part, out);
    if (pass.dropout_key) drop(pass, part, out, out);
  }
  void backward(const Pass& pass, Part part, float* out_gradient,
                std::span<float> gradients) override {
    drop(pass, part, out_gradient, in_gradient_[0]);
    source_->backward(pass, part, in_gradient_[0], gradients);
  }

 private:
  void drop(const Pass& pass, Part part, const float* in, float* out) const {
    const auto lanes = static_cast<std::uint32_t>(lanes_for(pass.batch.capacity()));
    const std::uint32_t before = lanes * part.channel * layer_.out.pixels() + part.first_sample;
    kernels().drop({grid_, part.samples},
                   {.rate = layer_.finish.dropout,
                    .counter = layer_key(pass.dropout_key.value_or(0), id_) + before,
                    .per_pixel = lanes},
                   in, out);
  }

  Step source_;
  LayerId id_;
  const Layer& layer_;
  const Grid& grid_;
  Planes in_gradient_;
};

class UpsampleStep : public ChannelStep {
 public:
  UpsampleStep(Step source, const Grid& coarse, const Grid& fine, Group group)
      : source_(std::move(source)),
        coarse_(coarse),
        fine_(fine),
        in_(group.planes(coarse, 1)),
        phases_(group.planes(coarse, 4)) {
    for (int phase = 0; phase < 4; ++phase)
      sum_.push_back({.shift = phases_[phase] - phases_[0], .weight = 1});
  }

  void forward(const Pass& pass, Part part, float* out) override {
    source_->forward(pass, part, in_[0]);
    kernels().interleave(coarse_, {in_[0], 0}, {fine_, part.samples}, out);
  }
  void backward(const Pass& pass, Part part, float* out_gradient,
                std::span<float> gradients) override {
    kernels().split({fine_, part.samples}, out_gradient, coarse_, phases_);
    kernels().filter({coarse_, part.samples}, sum_, phases_[0], in_[0]);
    source_->backward(pass, part, in_[0], gradients);
  }

 private:
  Step source_;
  const Grid& coarse_;
  const Grid& fine_;
  Planes in_;  // The source's values, and then their gradient.
  Planes phases_;
  std::vector<FilterTap> sum_;
};

class AddStep : public ChannelStep {
 public:
  AddStep(Step first, Step second, const Grid& grid, Group group)
      : first_(std::move(first)),
        second_(std::move(second)),
        grid_(grid),
        other_(group.planes(grid, 1)) {}

  void forward(const Pass& pass, Part part, float* out) override {
    first_->forward(pass, part, out);
    second_->forward(pass, part, other_[0]);
    kernels().add({grid_, part.samples}, out, other_[0], out);
  }
  void backward(const Pass& pass, Part part, float* out_gradient,
                std::span<float> gradients) override {
    first_->backward(pass, part, out_gradient, gradients);
    second_->backward(pass, part, out_gradient, gradients);
  }

 private:
  Step first_;
  Step second_;
  const Grid& grid_;
  Planes other_;
};

Step finish_steps(LayerId id, Layout& layout, Group group) {
  const Layer& layer = layout.layer(id);
  const Grid& grid = layout.grids.of(layer.out);
  Step step = std::make_unique<StoredStep>(layout.stored.at(id));
  if (layer.finish.pooling != Pooling::none) {
    step = std::make_unique<SplitStep>(std::move(step), layout.grids.of(layer.in), grid, group);
    step = std::make_unique<PoolingStep>(std::move(step), layer.finish.pooling, grid, group);
  }
  if (layer.finish.dropout > 0)
    step = std::make_unique<DropoutStep>(std::move(step), id, layer, grid, group);
  return step;
}

}  // namespace

int Layout::largest_group(LayerId id) {
  const Layer& last = layer(id);
  if (last.kind == Layer::Kind::image) return batch_size;
  const bool is_stored = last.kind == Layer::Kind::finish;
  const std::size_t size = grids.of(is_stored ? last.in : last.out).size;
  int group = std::clamp(static_cast<int>(plane_limit / size), 1, batch_size);
  if (is_stored) return group;
  for (const LayerId source : last.sources) group = std::min(group, largest_group(source));
  return group;
}

Step steps_to(LayerId id, Layout& layout, Group group) {
  const Layer& layer = layout.layer(id);
  const Grid& grid = layout.grids.of(layer.out);
  const auto source = [&](LayerId one) { return steps_to(one, layout, group); };
  switch (layer.kind) {
    case Layer::Kind::image:
      return std::make_unique<ImageStep>(1, grid, group);
    case Layer::Kind::finish:
      return finish_steps(id, layout, group);
    case Layer::Kind::depthwise:
      return std::make_unique<DepthwiseStep>(steps_into(layer, layout, group), layer, grid, group);
    case Layer::Kind::upsample:
      return std::make_unique<UpsampleStep>(source(layer.sources.front()),
                                            layout.grids.of(layer.in), grid, group);
    case Layer::Kind::add:
      return std::make_unique<AddStep>(source(layer.sources.front()), source(layer.sources.back()),
                                       grid, group);
    case Layer::Kind::convolution:
    case Layer::Kind::dense:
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
  throw std::logic_error("can_train let a layer through that has no step");
}

Step steps_into(const Layer& convolution, Layout& layout, Group group) {
  const LayerId source = convolution.sources.front();
  if (convolution.stride == 1) return steps_to(source, layout, group);
  const Grid& grid = layout.grids.of(convolution.out);
  if (layout.layer(source).kind == Layer::Kind::image)
    return std::make_unique<ImageStep>(2, grid, group);
  return std::make_unique<SplitStep>(steps_to(source, layout, group),
                                     layout.grids.of(convolution.in), grid, group);
}

}  // namespace brood::nn::fused::pixel_lanes
