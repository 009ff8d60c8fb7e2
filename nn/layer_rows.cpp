#include "nn/layer_rows.hpp"

#include <algorithm>

namespace brood::nn {
namespace {

using Eigen::Index;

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

}  // namespace

Rows rows_for(const Layer& layer, const Rows& in) {
  return Rows::Zero(in.rows() / layer.in.pixels() * layer.out.pixels(), layer.out.channels);
}

Rows band_of(const Layer& image, const Rows& in) {
  Rows out = rows_for(image, in);
  const Index pixels = image.out.pixels();
  for (Index sample = 0; sample < out.rows() / pixels; ++sample) {
    out.middleRows(sample * pixels, pixels) =
        in.middleRows(Position{sample, image.top, 0}.row_in(image.in), pixels);
  }
  return out;
}

Rows run_linear(const Layer& layer, const float* weights, const Rows& in) {
  if (layer.kind == Layer::Kind::depthwise) return run_depthwise(layer, weights, in);
  if (layer.kind == Layer::Kind::dense) return run_dense(layer, weights, in);
  return run_convolution(layer, weights, in);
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
  const Rows scores = in.logistic();
  Rows out = rows_for(layer, in);
  for (Index i = 0; i < in.rows(); ++i) {
    Position cell = Position::of_row(i, layer.in);
    cell.y += layer.top;
    auto box = out.row(cell.row_in(layer.out));
    box = scores.row(i);
    box[0] = (static_cast<float>(cell.x) + 0.5F + in(i, 0)) * cell_width;
    box[1] = (static_cast<float>(cell.y) + 0.5F + in(i, 1)) * cell_height;
    box[2] = std::exp(in(i, 2)) * cell_width;
    box[3] = std::exp(in(i, 3)) * cell_height;
  }
  return out;
}

}  // namespace brood::nn
