#include "producer/tuning/gaussian_process.hpp"

namespace brood::producer {
namespace {

using Eigen::ArrayXXd;
using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

/// Two choices are as far apart as numbers that differ by half their range.
constexpr double squared_choice_distance = 0.25;
constexpr double offset_variance = 4;
/// People choose ranges around what is good, so the prior's mean falls towards their ends.
constexpr double bowl_depth = 1;
constexpr double bowl_variance = 1;

/// A normal prior on a logarithm. With few noisy trials it decides much.
struct Prior {
  double median;
  double deviation;
};

ArrayXXd differing(const VectorXd& first, const VectorXd& second) {
  const auto columns = first.array().replicate(1, second.size());
  return (columns != second.transpose().array().replicate(first.size(), 1)).cast<double>();
}

}  // namespace

GaussianProcess::GaussianProcess(const Axes& axes, MatrixXd points, const VectorXd& scores,
                                 bool is_noisy, Purpose purpose)
    : purpose_(purpose),
      is_ordered_(std::ssize(axes)),
      points_(std::move(points)),
      offset_(scores.mean()),
      unit_((scores.array() - offset_).matrix().stableNorm() / std::sqrt(scores.size())) {
  for (Index axis = 0; axis < is_ordered_.size(); ++axis)
    is_ordered_[axis] = axes[axis].choices.empty() ? 1 : 0;
  if (unit_ <= 1e-12 * std::abs(offset_)) unit_ = offset_ == 0 ? 1 : std::abs(offset_);
  residuals_ = (scores.array() - offset_).matrix() / unit_ + bowl_depth * bowl(points_);
  fit(is_noisy);
}

VectorXd GaussianProcess::bowl(const MatrixXd& points) const {
  const double scale = purpose_ == Purpose::search ? 12 / std::sqrt(is_ordered_.size()) : 0;
  return scale * ((points.array() - 0.5).square() - 0.05).matrix() * is_ordered_.matrix();
}

/// From each of the known points to each of `points`, in length scales and times the root of 5.
ArrayXXd GaussianProcess::distances(const MatrixXd& points) const {
  const Eigen::ArrayXd closeness = (-logs_.head(is_ordered_.size())).array().exp();
  const VectorXd scales = closeness * is_ordered_;
  const MatrixXd known = points_ * scales.asDiagonal();
  const MatrixXd asked = points * scales.asDiagonal();
  MatrixXd squares = -2 * known * asked.transpose();
  squares.colwise() += known.rowwise().squaredNorm();
  squares.rowwise() += asked.rowwise().squaredNorm().transpose();
  for (Index axis = 0; axis < is_ordered_.size(); ++axis) {
    if (is_ordered_[axis] > 0) continue;
    squares.array() += squared_choice_distance * std::pow(closeness[axis], 2) *
                       differing(points_.col(axis), points.col(axis));
  }
  return (5 * squares.array().max(0)).sqrt();
}

/// Matérn's 5/2, with an unknown offset and an unknown depth of the bowl.
MatrixXd GaussianProcess::covariance(const MatrixXd& points, const ArrayXXd& distances) const {
  const ArrayXXd matern = (1 + distances + distances.square() / 3) * (-distances).exp();
  return (std::exp(2 * log_signal()) * matern + offset_variance).matrix() +
         bowl_variance * bowl(points_) * bowl(points).transpose();
}

void GaussianProcess::condition(const ArrayXXd& distances) {
  MatrixXd noisy = covariance(points_, distances);
  noisy.diagonal().array() += std::exp(2 * log_noise()) + 1e-7;
  cholesky_.compute(noisy);
  weights_ = cholesky_.solve(residuals_);
}

/// Of the logarithm of the marginal likelihood, by `logs_`.
VectorXd GaussianProcess::likelihood_gradient() {
  const ArrayXXd apart = distances(points_);
  condition(apart);
  const Index count = points_.rows();
  const ArrayXXd surprise =
      weights_ * weights_.transpose() - cholesky_.solve(MatrixXd::Identity(count, count));
  const ArrayXXd decay = surprise * std::exp(2 * log_signal()) * (-apart).exp();
  const MatrixXd slope = 5.0 / 6 * (1 + apart) * decay;
  const VectorXd slope_sums = slope.rowwise().sum();

  VectorXd gradient(logs_.size());
  for (Index axis = 0; axis < is_ordered_.size(); ++axis) {
    const VectorXd places = points_.col(axis);
    const double sum =
        is_ordered_[axis] > 0
            ? 2 * (places.cwiseAbs2().dot(slope_sums) - places.dot(slope * places))
            : squared_choice_distance * (slope.array() * differing(places, places)).sum();
    gradient[axis] = sum * std::exp(-2 * logs_[axis]);
  }
  gradient.tail(2) << (decay * (1 + apart + apart.square() / 3)).sum(),
      std::exp(2 * log_noise()) * surprise.matrix().trace();
  return gradient;
}

/// Climbs to the likeliest settings by Rprop, which needs only the gradient's signs.
void GaussianProcess::fit(bool is_noisy) {
  const bool searches = purpose_ == Purpose::search;
  const double diagonal = std::sqrt(is_ordered_.size());
  std::vector priors(is_ordered_.size(),
                     searches ? Prior{0.4 * diagonal, 0.6} : Prior{2 * diagonal, 1.5});
  priors.push_back({1.5, 0.7});
  priors.push_back(is_noisy ? Prior{0.5, 1} : Prior{0.02, 2});
  logs_.resize(std::ssize(priors));
  for (Index i = 0; i < logs_.size(); ++i) logs_[i] = std::log(priors[i].median);
  // From long scales, the climb would take a wavy effect for noise and never find it.
  if (!searches) logs_.head(is_ordered_.size()).setConstant(std::log(0.15 * diagonal));

  VectorXd steps = VectorXd::Constant(logs_.size(), 0.2);
  for (int iteration = 0; iteration < (searches ? 16 : 30); ++iteration) {
    const VectorXd gradient = likelihood_gradient();
    for (Index i = 0; i < logs_.size(); ++i) {
      const auto [median, deviation] = priors[i];
      const double ascent = gradient[i] - (logs_[i] - std::log(median)) / (deviation * deviation);
      steps[i] = std::clamp(steps[i] * (ascent * steps[i] > 0 ? 1.2 : -0.5), -0.4, 0.4);
      logs_[i] += steps[i];
    }
  }
  condition(distances(points_));
}

GaussianProcess::Belief GaussianProcess::at(const MatrixXd& points) const {
  const MatrixXd cross = covariance(points, distances(points));
  const Eigen::ArrayXd prior =
      std::exp(2 * log_signal()) + offset_variance + bowl_variance * bowl(points).array().square();
  const Eigen::ArrayXd explained = cholesky_.matrixL().solve(cross).colwise().squaredNorm();
  return {.mean = mean_from(cross, points), .deviation = unit_ * (prior - explained).max(0).sqrt()};
}

Eigen::ArrayXd GaussianProcess::mean_at(const MatrixXd& points) const {
  return mean_from(covariance(points, distances(points)), points);
}

Eigen::ArrayXd GaussianProcess::mean_from(const MatrixXd& cross, const MatrixXd& points) const {
  return offset_ + unit_ * (cross.transpose() * weights_ - bowl_depth * bowl(points)).array();
}

/// By equation 5.12 of the book.
double GaussianProcess::predicted_share() const {
  const MatrixXd inverse = cholesky_.solve(MatrixXd::Identity(points_.rows(), points_.rows()));
  const Eigen::ArrayXd misses = weights_.array() / inverse.diagonal().array();
  // The few trials at a cliff are always missed by far, which squares would make too much of.
  const double by_distance = misses.abs().mean() / residuals_.array().abs().mean();
  return 1 - std::min(misses.square().mean(), by_distance * by_distance);
}

void GaussianProcess::assume(const MatrixXd& points) {
  const VectorXd expected = covariance(points, distances(points)).transpose() * weights_;
  points_.conservativeResize(points_.rows() + points.rows(), Eigen::NoChange);
  residuals_.conservativeResize(points_.rows());
  points_.bottomRows(points.rows()) = points;
  residuals_.tail(points.rows()) = expected;
  condition(distances(points_));
}

}  // namespace brood::producer
