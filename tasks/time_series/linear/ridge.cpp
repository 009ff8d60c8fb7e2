#include "tasks/time_series/linear/ridge.hpp"

#include <Eigen/Cholesky>
#include <cmath>

#include "common/random.hpp"

namespace brood::series {
namespace {

using Eigen::Index;

/// For regressors of variance 1.
constexpr std::array penalties_to_try{1e-7, 1e-4, 1e-3, 1e-2, 0.1, 1.0, 10.0};
constexpr double least_penalty = 1e-9;  // So that a sum of other regressors does no harm.
/// The share of the validation error that a group must gain, and that it must on a second try.
constexpr std::array least_gains{0.003, 0.05};
constexpr double close_to_best = 1.1;
/// Rows times the square of the regressors, for all outputs. Beyond it, a sample of the rows is
/// used.
constexpr double most_products = 1e10;

/// The means of the regressors and, last, of the target; and their covariances.
struct Moments {
  Moments(const Fitting& fitting, const Regressors& regressors, const Passages& passages) {
    const Index size = std::ssize(regressors) + 1;
    double rows = 0;
    for (const Passage& passage : passages) rows += static_cast<double>(passage.rows.size());
    const auto width = static_cast<double>(size);
    const double wanted = std::max(
        most_products / width / width / static_cast<double>(fitting.columns.outputs.size()),
        20 * width);

    means = Eigen::VectorXd::Zero(size);
    Eigen::MatrixXd products = Eigen::MatrixXd::Zero(size, size);
    Eigen::MatrixXd block(size, 256);
    Index filled = 0;
    double count = 0;
    const auto add_block = [&] {
      products.selfadjointView<Eigen::Lower>().rankUpdate(block.leftCols(filled));
      means += block.leftCols(filled).rowwise().sum();
      count += static_cast<double>(std::exchange(filled, 0));
    };
    Random random(1);
    each_origin(passages, fitting.columns, [&](const Origin& origin) {
      const double target = fitting.targets.scaled(origin, fitting.output);
      if (std::isnan(target) || !random.chance(wanted / rows)) return;
      for (Index i = 0; i + 1 < size; ++i) block(i, filled) = origin.past.sum(regressors[i]);
      block(size - 1, filled) = target;
      if (++filled == block.cols()) add_block();
    });
    if (filled > 0) add_block();
    count = std::max(count, 1.0);
    means /= count;
    covariances = products.selfadjointView<Eigen::Lower>();
    covariances = covariances / count - means * means.transpose();
  }

  Eigen::VectorXd means;
  Eigen::MatrixXd covariances;
};

/// A fit is a weight for each regressor and -1 for the target, so its sum is the forecast's error.
class NormalEquations {
 public:
  NormalEquations(const Fitting& fitting, const Regressors& regressors)
      : regressors_(regressors), training_(fitting, regressors, fitting.training) {}

  /// A penalty of 0 leaves its regressor out.
  Eigen::VectorXd solved(const Eigen::VectorXd& penalties) const {
    const Index target = penalties.size();
    std::vector<Index> taken;
    for (Index i = 0; i < target; ++i) {
      const bool varies = training_.covariances(i, i) > 1e-12 * std::pow(training_.means[i], 2);
      if (penalties[i] > 0 && varies) taken.push_back(i);
    }
    Eigen::MatrixXd products = training_.covariances(taken, taken);
    products.diagonal().array() *= 1 + penalties(taken).array();
    const Eigen::VectorXd weights =
        products.llt().solve(Eigen::VectorXd(training_.covariances(taken, target)));
    Eigen::VectorXd fit = Eigen::VectorXd::Zero(target + 1);
    if (weights.allFinite()) fit(taken) = weights;
    fit[target] = -1;
    return fit;
  }

  double error_of(const Eigen::VectorXd& fit, const Moments& rows) const {
    return std::abs(fit.dot(rows.covariances * fit)) +
           std::pow(fit.dot(rows.means - training_.means), 2);
  }

  Filter filter_of(const Eigen::VectorXd& fit) const {
    Filter filter{.constant = -fit.dot(training_.means)};
    for (Index i = 0; i < std::ssize(regressors_); ++i) {
      if (fit[i] != 0) filter.add(regressors_[i], fit[i]);
    }
    return filter;
  }

 private:
  const Regressors& regressors_;
  Moments training_;
};

}  // namespace

Filter least_squares(const Fitting& fitting, const Regressors& regressors) {
  const NormalEquations equations(fitting, regressors);
  return equations.filter_of(
      equations.solved(Eigen::VectorXd::Constant(std::ssize(regressors), least_penalty)));
}

Filter ridge_fit(const Fitting& fitting, const std::vector<Regressors>& groups,
                 const Passages& validation) {
  Regressors all;
  for (const Regressors& group : groups) all.insert(all.end(), group.begin(), group.end());
  const NormalEquations equations(fitting, all);
  const Moments judged(fitting, all, validation);

  struct Step {
    Eigen::VectorXd penalties;
    Eigen::VectorXd fit;
    double error;
  };
  const auto step_with = [&](const Eigen::VectorXd& penalties) {
    const Eigen::VectorXd fit = equations.solved(penalties);
    return Step{penalties, fit, equations.error_of(fit, judged)};
  };
  std::vector<Step> steps{step_with(Eigen::VectorXd::Zero(std::ssize(all)))};
  for (const double least_gain : least_gains) {
    Index first = 0;
    for (const Regressors& group : groups) {
      if (group.empty()) continue;
      Step best = steps.back();
      for (const double penalty : penalties_to_try) {
        Eigen::VectorXd penalties = steps.back().penalties;
        penalties.segment(first, std::ssize(group)).setConstant(penalty);
        if (Step tried = step_with(penalties); tried.error < best.error) best = std::move(tried);
      }
      if (best.error < (1 - least_gain) * steps.back().error) steps.push_back(std::move(best));
      first += std::ssize(group);
    }
  }

  Eigen::VectorXd sum = steps.back().fit;
  for (std::size_t i = steps.size() / 2; i + 1 < steps.size(); ++i) {
    if (steps[i].error < close_to_best * steps.back().error) sum += steps[i].fit;
  }
  return equations.filter_of(sum / -sum[sum.size() - 1]);
}

}  // namespace brood::series
