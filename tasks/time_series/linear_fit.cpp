#include "tasks/time_series/linear_fit.hpp"

#include <Eigen/Cholesky>

namespace brood::series {
namespace {

/// With a column for each row.
Eigen::MatrixXd matrix_of(const std::vector<float>& values, std::int64_t rows) {
  return Eigen::MatrixXf::Map(values.data(), std::ssize(values) / rows, rows).cast<double>();
}

}  // namespace

LinearFit::LinearFit(const std::vector<Recording>& training) {
  const auto inputs = std::ssize(training.at(0).inputs) / training[0].rows;
  const auto outputs = std::ssize(training[0].targets) / training[0].rows;
  Eigen::MatrixXd products = Eigen::MatrixXd::Zero(inputs, inputs);
  Eigen::MatrixXd aims = Eigen::MatrixXd::Zero(inputs, outputs);
  for (const Recording& one : training) {
    const Eigen::MatrixXd x = matrix_of(one.inputs, one.rows);
    products += x * x.transpose();
    aims += x * matrix_of(one.targets, one.rows).transpose();
  }
  // So that a column that is constant, or the sum of others, does no harm.
  products.diagonal().array() += 1e-9 * (1 + products.diagonal().maxCoeff());
  weights_.resize(inputs * outputs);
  Eigen::MatrixXd::Map(weights_.data(), inputs, outputs) = products.llt().solve(aims);
}

double LinearFit::error_on(const std::vector<Recording>& recordings) const {
  double squares = 0;
  double count = 0;
  for (const Recording& one : recordings) {
    const Eigen::MatrixXd x = matrix_of(one.inputs, one.rows);
    const Eigen::MatrixXd y = matrix_of(one.targets, one.rows);
    squares += (Eigen::MatrixXd::Map(weights_.data(), x.rows(), y.rows()).transpose() * x - y)
                   .squaredNorm();
    count += static_cast<double>(y.size());
  }
  return squares / count;
}

}  // namespace brood::series
