#include "nn/training/muon.hpp"

#include <hwy/aligned_allocator.h>

#include <Eigen/Core>
#include <algorithm>

#include "nn/training/fused/kernels.hpp"

namespace brood::nn {
namespace {

/// A matrix as the kernels take it: its rows are filled up to whole vectors with zeros.
class PaddedMatrix {
 public:
  PaddedMatrix(int rows, std::size_t columns)
      : stride_(fused::in_whole_vectors(columns)), values_(rows * stride_), starts_(rows) {
    for (int row = 0; row < rows; ++row) starts_[row] = static_cast<std::ptrdiff_t>(row * stride_);
  }

  float& at(std::size_t row, std::size_t column) { return values_[row * stride_ + column]; }
  auto array() { return Eigen::Map<Eigen::ArrayXf>(values_.data(), std::ssize(values_)); }

  /// Becomes `matrix` times its transpose.
  void set_to_gram_of(PaddedMatrix& matrix) {
    array() = 0;
    fused::kernels().of_floats.dot_rows(matrix.even_rows(), matrix.scattered_rows(), matrix.stride_,
                                        values_.data(), stride_);
  }
  void set_to_product(const PaddedMatrix& symmetric, const PaddedMatrix& right) {
    fused::kernels().of_floats.mix_rows(symmetric.values_.data(), symmetric.stride_,
                                        right.scattered_rows(), even_rows(), stride_);
  }

 private:
  fused::EvenRows even_rows() {
    return {values_.data(), stride_, static_cast<int>(starts_.size())};
  }
  fused::ScatteredRows scattered_rows() const { return {values_.data(), starts_}; }

  std::size_t stride_;
  hwy::AlignedVector<float> values_;
  std::vector<std::ptrdiff_t> starts_;
};

/// The paper's quintic Newton-Schulz iteration.
PaddedMatrix iterate_newton_schulz(PaddedMatrix x, int rows, int columns) {
  PaddedMatrix gram(rows, rows);
  PaddedMatrix polynomial(rows, rows);
  PaddedMatrix next(rows, columns);
  x.array() /= x.array().matrix().norm() + 1e-12F;
  for (int iteration = 0; iteration < 5; ++iteration) {
    gram.set_to_gram_of(x);
    polynomial.set_to_product(gram, gram);
    polynomial.array() = 2.0315F * polynomial.array() - 4.775F * gram.array();
    for (int i = 0; i < rows; ++i) polynomial.at(i, i) += 3.4445F;
    next.set_to_product(polynomial, x);
    std::swap(x, next);
  }
  return x;
}

/// Whether its weights are a row for each output channel, over all input channels.
bool has_matrix(const Layer& layer) {
  switch (layer.kind) {
    case Layer::Kind::convolution:
    case Layer::Kind::dense:
      return true;
    case Layer::Kind::image:
    case Layer::Kind::depthwise:
    case Layer::Kind::finish:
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
  return false;
}

}  // namespace

void orthogonalise(std::span<float> matrix, int rows) {
  const int columns = static_cast<int>(matrix.size()) / rows;
  // The iteration is cheaper with the shorter side as the rows.
  const bool transposes = rows > columns;
  const auto pair_up = [&](PaddedMatrix& padded, const auto& visit) {
    float* value = matrix.data();
    for (int row = 0; row < rows; ++row) {
      for (int column = 0; column < columns; ++column)
        visit(*value++, transposes ? padded.at(column, row) : padded.at(row, column));
    }
  };
  const auto [shorter, longer] = std::minmax(rows, columns);
  PaddedMatrix x(shorter, longer);
  pair_up(x, [](float given, float& padded) { padded = given; });
  x = iterate_newton_schulz(std::move(x), shorter, longer);
  pair_up(x, [](float& given, float padded) { given = padded; });
}

Muon::Muon(const Network& network) {
  for (const Layer& layer : network.layers()) {
    if (!has_matrix(layer)) continue;
    matrices_.push_back({.first_weight = layer.first_weight,
                         .rows = layer.out.channels,
                         .momentum = std::vector<float>(layer.weight_count())});
  }
  if (!matrices_.empty()) matrices_.pop_back();
}

std::vector<std::span<float>> Muon::moments() {
  std::vector<std::span<float>> all;
  all.reserve(matrices_.size());
  for (Matrix& matrix : matrices_) all.emplace_back(matrix.momentum);
  return all;
}

void Muon::step(std::span<float> weights, std::span<float> gradients, double rate) {
  constexpr float momentum_kept = 0.9F;
  for (Matrix& matrix : matrices_) {
    const auto size = std::ssize(matrix.momentum);
    const auto own = [&](std::span<float> all) {
      return Eigen::Map<Eigen::ArrayXf>(all.data() + matrix.first_weight, size);
    };
    Eigen::Map<Eigen::ArrayXf> momentum(matrix.momentum.data(), size);
    auto direction = own(gradients);
    momentum = momentum_kept * momentum + direction;
    direction += momentum_kept * momentum;  // Nesterov's look ahead.
    orthogonalise({direction.data(), matrix.momentum.size()}, matrix.rows);
    // Steps then have about the size of Adam's, so that one learning rate serves both.
    const auto longer_side =
        static_cast<double>(std::max(size / matrix.rows, Eigen::Index{matrix.rows}));
    own(weights) -= static_cast<float>(0.2 * std::sqrt(longer_side) * rate) * direction;
    direction = 0;
  }
}

}  // namespace brood::nn
