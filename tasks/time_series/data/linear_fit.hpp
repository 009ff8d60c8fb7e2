// The baseline that a recurrent network must beat: least squares on the latest rows.
#pragma once

#include "tasks/time_series/data/recordings.hpp"

namespace brood::series {

class LinearFit {
 public:
  /// On the current row alone.
  explicit LinearFit(const std::vector<Recording>& training);
  /// On as many of the latest rows as give the least error on `validation`.
  LinearFit(const std::vector<Recording>& training, const std::vector<Recording>& validation);
  /// On the current row, and on those few values of the `lags` - 1 before it that help most.
  static LinearFit sparse(const std::vector<Recording>& training, std::int64_t lags);
  LinearFit(std::vector<double> weights, const Columns& columns);

  const std::vector<double>& weights() const { return weights_; }

  /// The mean squared error, scaled as targets are.
  double error_on(const std::vector<Recording>& recordings) const;
  /// The same for each row.
  std::vector<double> errors_on(const std::vector<Recording>& recordings) const;

 private:
  LinearFit() = default;

  std::vector<double>
      weights_;  // [output][rows back][input]. Scaling leaves no need for a constant.
};

}  // namespace brood::series
