// Regression by a Gaussian process that learns its noise, and a length scale for each axis
// (Rasmussen and Williams, Gaussian Processes for Machine Learning, chapters 2 and 5).
#pragma once

#include <Eigen/Cholesky>

#include "tasks/contract/axis.hpp"

namespace brood::producer {

/// Points are the rows of a matrix.
class GaussianProcess {
 public:
  /// To `search`, the prior expects every axis to matter, and the best to lie inside the ranges. To
  /// `explain` the scores, it expects neither.
  enum class Purpose { search, explain };

  /// It takes time in the cube of the points, of which there must be one at least.
  GaussianProcess(const Axes& axes, Eigen::MatrixXd points, const Eigen::VectorXd& scores,
                  bool is_noisy, Purpose purpose = Purpose::search);

  /// Of the true score, without the noise.
  struct Belief {
    Eigen::ArrayXd mean;
    Eigen::ArrayXd deviation;
  };
  Belief at(const Eigen::MatrixXd& points) const;
  /// Far quicker.
  Eigen::ArrayXd mean_at(const Eigen::MatrixXd& points) const;
  /// About the share of the scores' variance that it predicts when each point in turn is left out.
  double predicted_share() const;

  /// Takes it that these will score as it expects, so that they are no longer worth a try.
  void assume(const Eigen::MatrixXd& points);

  double noise() const { return unit_ * std::exp(log_noise()); }
  /// The deviation of the scores.
  double unit() const { return unit_; }

 private:
  double log_signal() const { return logs_(Eigen::indexing::last - 1); }
  double log_noise() const { return logs_(Eigen::indexing::last); }

  Eigen::VectorXd bowl(const Eigen::MatrixXd& points) const;
  Eigen::ArrayXXd distances(const Eigen::MatrixXd& points) const;
  Eigen::MatrixXd covariance(const Eigen::MatrixXd& points, const Eigen::ArrayXXd& distances) const;
  Eigen::ArrayXd mean_from(const Eigen::MatrixXd& cross, const Eigen::MatrixXd& points) const;
  void condition(const Eigen::ArrayXXd& distances);
  Eigen::VectorXd likelihood_gradient();
  void fit(bool is_noisy);

  Purpose purpose_;
  Eigen::ArrayXd is_ordered_;  // 1 or 0, by axis.
  Eigen::MatrixXd points_;
  double offset_;
  double unit_;
  Eigen::VectorXd residuals_;  // Of the standardised scores, from the prior's mean.
  Eigen::VectorXd logs_;       // Of the length scales, the signal's deviation and the noise's.
  Eigen::LLT<Eigen::MatrixXd> cholesky_;
  Eigen::VectorXd weights_;
};

}  // namespace brood::producer
