// Where trials fall: a Bayesian probit regression on each parameter and its square, fitted by
// expectation propagation. Its prior expects that few parameters matter.
#pragma once

#include <Eigen/Core>

#include "tasks/contract/axis.hpp"

namespace brood::producer {

/// Points are the rows of a matrix.
class FallModel {
 public:
  FallModel(const Axes& axes, const Eigen::MatrixXd& points, const std::vector<bool>& fell);

  struct Risk {
    Eigen::ArrayXd chance;
    Eigen::ArrayXd deviation;  // How far off the chance may be.
  };
  Risk at(const Eigen::MatrixXd& points) const;

 private:
  struct Feature {
    enum class Kind { constant, linear, square, choice };

    Kind kind;
    Eigen::Index axis = 0;
    double place = 0;  // From which it is measured, or of its choice.
    double variance = 0;
  };

  Eigen::MatrixXd features_of(const Eigen::MatrixXd& points) const;
  void propagate(const Eigen::MatrixXd& signed_features, const Eigen::VectorXd& variances);

  std::vector<Feature> features_;  // None if no trial fell.
  Eigen::VectorXd mean_;           // Of their weights.
  Eigen::MatrixXd covariance_;
};

}  // namespace brood::producer
