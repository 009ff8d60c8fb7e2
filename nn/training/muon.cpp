#include "nn/training/muon.hpp"

#include <Eigen/Core>
#include <algorithm>

namespace brood::nn {
namespace {

/// The paper's quintic Newton-Schulz iteration. It is cheaper with the shorter side as the rows.
template <class Matrix>
void iterate_newton_schulz(Matrix x) {
  x /= x.norm() + 1e-12F;
  for (int iteration = 0; iteration < 5; ++iteration) {
    const Eigen::MatrixXf gram = x * x.transpose();
    Eigen::MatrixXf polynomial = 2.0315F * gram * gram - 4.775F * gram;
    polynomial.diagonal().array() += 3.4445F;
    x = polynomial * x;
  }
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
    case Layer::Kind::gather:
      break;
  }
  return false;
}

}  // namespace

void orthogonalise(std::span<float> matrix, int rows) {
  using RowMajor = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  const Eigen::Index columns = std::ssize(matrix) / rows;
  if (rows <= columns) {
    iterate_newton_schulz(Eigen::Map<RowMajor>(matrix.data(), rows, columns));
  } else {
    iterate_newton_schulz(Eigen::Map<Eigen::MatrixXf>(matrix.data(), columns, rows));
  }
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
