#include "producer/tuning/fall_model.hpp"

#include <numbers>
#include <set>

namespace brood::producer {
namespace {

double normal_below(double value) { return std::erfc(-value / std::numbers::sqrt2) / 2; }

/// The normal density over its integral up to there.
double mills_ratio(double value) {
  if (value < -20) return -value - 1 / value;
  return std::exp(-value * value / 2) / std::sqrt(2 * std::numbers::pi) / normal_below(value);
}

}  // namespace

FallModel::FallModel(const Axes& axes, const Eigen::MatrixXd& points,
                     const std::vector<bool>& fell) {
  using enum Feature::Kind;
  if (std::ranges::count(fell, true) == 0) return;
  features_.push_back({.kind = constant, .variance = 16});
  for (Eigen::Index axis = 0; axis < points.cols(); ++axis) {
    if (axes[axis].choices.empty()) {
      features_.push_back({linear, axis, points.col(axis).mean(), 50});
      features_.push_back({square, axis, points.col(axis).mean(), 50});
      continue;
    }
    std::set<double> suspects;
    for (Eigen::Index row = 0; row < points.rows(); ++row) {
      if (fell[row] && suspects.insert(points(row, axis)).second)
        features_.push_back({choice, axis, points(row, axis), 4});
    }
  }

  Eigen::MatrixXd signed_features = features_of(points);
  for (Eigen::Index row = 0; row < points.rows(); ++row)
    signed_features.row(row) *= fell[row] ? 1 : -1;
  Eigen::VectorXd usual(features_.size());
  for (Eigen::Index i = 0; i < usual.size(); ++i) usual[i] = features_[i].variance;
  // A weight that proves large gets a wider prior, as under Student's distribution.
  propagate(signed_features, usual);
  for (int round = 0; round < 3; ++round) {
    propagate(signed_features, 0.2 * usual + 0.8 * (mean_.cwiseAbs2() + covariance_.diagonal()));
  }
}

Eigen::MatrixXd FallModel::features_of(const Eigen::MatrixXd& points) const {
  Eigen::MatrixXd values = Eigen::MatrixXd::Ones(points.rows(), std::ssize(features_));
  for (Eigen::Index i = 0; const Feature& feature : features_) {
    const auto apart = points.col(feature.axis).array() - feature.place;
    auto column = values.col(i++).array();
    if (feature.kind == Feature::Kind::linear) column = apart;
    if (feature.kind == Feature::Kind::square) column = apart.square();
    if (feature.kind == Feature::Kind::choice) column = (apart == 0).cast<double>();
  }
  return values;
}

/// Each trial says that its row times the weights is likely positive. That is replaced by a normal
/// factor, whose precision and shift are matched to it in turn.
void FallModel::propagate(const Eigen::MatrixXd& signed_features,
                          const Eigen::VectorXd& variances) {
  mean_ = Eigen::VectorXd::Zero(variances.size());
  covariance_ = variances.asDiagonal();
  std::vector<std::pair<double, double>> factors(signed_features.rows());
  for (int sweep = 0; sweep < 4; ++sweep) {
    for (Eigen::Index row = 0; auto& [precision, shift] : factors) {
      const Eigen::VectorXd trial = signed_features.row(row++);
      const Eigen::VectorXd spread = covariance_ * trial;
      const double variance = trial.dot(spread);
      const double mean = trial.dot(mean_);
      const double cavity_variance = 1 / (1 / variance - precision);
      const double cavity_mean = cavity_variance * (mean / variance - shift);
      const double scale = std::sqrt(1 + cavity_variance);
      const double ratio = mills_ratio(cavity_mean / scale);
      const double new_mean = cavity_mean + cavity_variance * ratio / scale;
      const double new_variance = cavity_variance - std::pow(cavity_variance / scale, 2) * ratio *
                                                        (cavity_mean / scale + ratio);
      precision = 1 / new_variance - 1 / cavity_variance;
      shift = new_mean / new_variance - cavity_mean / cavity_variance;
      mean_ += (new_mean - mean) / variance * spread;
      covariance_.noalias() +=
          (new_variance - variance) / (variance * variance) * spread * spread.transpose();
    }
  }
}

FallModel::Risk FallModel::at(const Eigen::MatrixXd& points) const {
  const Eigen::ArrayXd none = Eigen::ArrayXd::Zero(points.rows());
  if (features_.empty()) return {.chance = none, .deviation = none};
  const Eigen::MatrixXd values = features_of(points);
  const Eigen::ArrayXd mean = values * mean_;
  const Eigen::ArrayXd variance = (values * covariance_).cwiseProduct(values).rowwise().sum();
  const auto chances = [](const Eigen::ArrayXd& of) -> Eigen::ArrayXd {
    return of.unaryExpr(&normal_below);
  };
  return {.chance = chances(mean / (1 + variance).sqrt()),
          .deviation = (chances(mean + variance.sqrt()) - chances(mean - variance.sqrt())) / 2};
}

}  // namespace brood::producer
