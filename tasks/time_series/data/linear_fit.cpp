#include "tasks/time_series/data/linear_fit.hpp"

#include <Eigen/Cholesky>
#include <numeric>

#include "common/errors.hpp"

namespace brood::series {
namespace {

/// A fit takes time in the square of its weights, so wide files get fewer rows of the past.
constexpr std::int64_t most_lagged_weights = 256;
constexpr std::array<std::int64_t, 6> lags_to_try{1, 2, 3, 5, 10, 20};
// Of the values from earlier rows, a sparse fit takes so many, if each gains that share of its
// error.
constexpr std::int64_t most_sparse_weights = 64;
constexpr double least_sparse_gain = 0.0005;

std::int64_t inputs_of(const Recording& one) { return std::ssize(one.inputs) / one.rows; }
std::int64_t outputs_of(const Recording& one) { return std::ssize(one.targets) / one.rows; }

/// Visits inputs and targets with a column for each row, few enough rows to take little memory.
/// Below a row's inputs are those of the `lags` - 1 before it; a recording's first row repeats.
void each_block_of_rows(const std::vector<Recording>& recordings, std::int64_t lags,
                        const auto& visit) {
  constexpr std::int64_t block_rows = 4096;
  for (const Recording& one : recordings) {
    const auto inputs = Eigen::MatrixXf::Map(one.inputs.data(), inputs_of(one), one.rows);
    const auto targets = Eigen::MatrixXf::Map(one.targets.data(), outputs_of(one), one.rows);
    for (std::int64_t first = 0; first < one.rows; first += block_rows) {
      Eigen::MatrixXd x(lags * inputs.rows(), std::min(block_rows, one.rows - first));
      for (std::int64_t row = 0; row < x.cols(); ++row) {
        for (std::int64_t back = 0; back < lags; ++back) {
          x.col(row).segment(back * inputs.rows(), inputs.rows()) =
              inputs.col(std::max<std::int64_t>(first + row - back, 0)).cast<double>();
        }
      }
      visit(x, targets.middleCols(first, x.cols()).cast<double>());
    }
  }
}

/// Those for fewer lags are their upper left corner.
class NormalEquations {
 public:
  NormalEquations(const std::vector<Recording>& training, std::int64_t lags)
      : inputs_(inputs_of(training.at(0))),
        products_(Eigen::MatrixXd::Zero(lags * inputs_, lags * inputs_)),
        aims_(Eigen::MatrixXd::Zero(lags * inputs_, outputs_of(training[0]))),
        squares_(Eigen::VectorXd::Zero(aims_.cols())) {
    each_block_of_rows(training, lags, [&](const Eigen::MatrixXd& x, const Eigen::MatrixXd& y) {
      products_.selfadjointView<Eigen::Lower>().rankUpdate(x);
      aims_ += x * y.transpose();
      squares_ += y.rowwise().squaredNorm();
    });
    // So that a column that is constant, or the sum of others, does no harm.
    products_.diagonal().array() += 1e-9 * (1 + products_.diagonal().maxCoeff());
  }

  std::vector<double> solved(std::int64_t lags) const {
    const std::int64_t size = lags * inputs_;
    const Eigen::MatrixXd weights =
        Eigen::MatrixXd(products_.topLeftCorner(size, size)).llt().solve(aims_.topRows(size));
    return {weights.data(), weights.data() + weights.size()};
  }

  /// Forward selection: each step takes the value that explains most of what is left.
  std::vector<double> solved_sparsely() const {
    const Eigen::MatrixXd products = products_.selfadjointView<Eigen::Lower>();
    Eigen::MatrixXd weights = Eigen::MatrixXd::Zero(aims_.rows(), aims_.cols());
    const std::int64_t most = std::min(aims_.rows(), inputs_ + most_sparse_weights / aims_.cols());
    for (Eigen::Index output = 0; output < aims_.cols(); ++output) {
      // All three without what the chosen values explain.
      Eigen::MatrixXd left = products;
      Eigen::VectorXd aims = aims_.col(output);
      double squares = squares_[output];
      std::vector<Eigen::Index> chosen;
      while (std::ssize(chosen) < most) {
        Eigen::VectorXd gains = aims.cwiseAbs2().cwiseQuotient(left.diagonal());
        gains(chosen).setZero();
        Eigen::Index next = std::ssize(chosen);
        if (next >= inputs_ && gains.maxCoeff(&next) <= least_sparse_gain * std::abs(squares))
          break;
        chosen.push_back(next);
        squares -= gains[next];
        const Eigen::VectorXd shares = left.col(next) / left(next, next);
        aims -= shares * aims[next];
        left -= shares * left.row(next).eval();
      }
      const Eigen::VectorXd own = Eigen::MatrixXd(products(chosen, chosen))
                                      .llt()
                                      .solve(Eigen::VectorXd(aims_(chosen, output)));
      weights(chosen, output) = own;
    }
    return {weights.data(), weights.data() + weights.size()};
  }

 private:
  std::int64_t inputs_;
  Eigen::MatrixXd products_;
  Eigen::MatrixXd aims_;
  Eigen::VectorXd squares_;  // Of each output.
};

}  // namespace

LinearFit::LinearFit(const std::vector<Recording>& training)
    : weights_(NormalEquations(training, 1).solved(1)) {}

LinearFit::LinearFit(const std::vector<Recording>& training,
                     const std::vector<Recording>& validation) {
  std::vector<std::int64_t> choices(lags_to_try.begin(), lags_to_try.end());
  while (choices.size() > 1 && choices.back() * inputs_of(training.at(0)) > most_lagged_weights)
    choices.pop_back();
  const NormalEquations equations(training, choices.back());
  const auto error_with = [&](std::int64_t lags) {
    weights_ = equations.solved(lags);
    return error_on(validation);
  };
  std::vector<double> errors(choices.size());
  std::ranges::transform(choices, errors.begin(), error_with);
  weights_ = equations.solved(choices[std::ranges::min_element(errors) - errors.begin()]);
}

LinearFit LinearFit::sparse(const std::vector<Recording>& training, std::int64_t lags) {
  lags = std::clamp<std::int64_t>(most_lagged_weights / inputs_of(training.at(0)), 1, lags);
  LinearFit fit;
  fit.weights_ = NormalEquations(training, lags).solved_sparsely();
  return fit;
}

LinearFit::LinearFit(std::vector<double> weights, const Columns& columns)
    : weights_(std::move(weights)) {
  if (weights_.empty() || weights_.size() % (columns.inputs.size() * columns.outputs.size()) != 0)
    throw Error("the linear fit does not have a weight for each input and output");
}

double LinearFit::error_on(const std::vector<Recording>& recordings) const {
  const std::vector<double> errors = errors_on(recordings);
  return std::reduce(errors.begin(), errors.end()) / static_cast<double>(errors.size());
}

std::vector<double> LinearFit::errors_on(const std::vector<Recording>& recordings) const {
  const std::int64_t lags =
      std::ssize(weights_) / (inputs_of(recordings.at(0)) * outputs_of(recordings[0]));
  std::vector<double> errors;
  each_block_of_rows(recordings, lags, [&](const Eigen::MatrixXd& x, const Eigen::MatrixXd& y) {
    const Eigen::MatrixXd misses =
        Eigen::MatrixXd::Map(weights_.data(), x.rows(), y.rows()).transpose() * x - y;
    for (const auto& row : misses.colwise())
      errors.push_back(row.squaredNorm() / static_cast<double>(y.rows()));
  });
  return errors;
}

}  // namespace brood::series
