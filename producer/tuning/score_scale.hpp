// The scale on which scores are modelled.
#pragma once

#include <vector>

namespace brood::producer {

/// Costs, such as errors and durations, may span powers of ten, and their noise grows with their
/// size. A linear model of such scores overshoots zero, so their logarithms are modelled.
class ScoreScale {
 public:
  /// Linear.
  ScoreScale() = default;
  /// Logarithmic if no score is positive, and logarithms remove a long tail of bad scores.
  explicit ScoreScale(const std::vector<double>& scores);

  bool is_logarithmic() const { return least_cost_ > 0; }
  /// Higher stays better.
  double scaled(double score) const;

  struct Mean {
    double score;
    double deviation;
  };
  /// The mean score of trials whose scaled scores are normal, with the deviation `noise`, around a
  /// `centre` that is known to within `deviation`.
  Mean mean_of(double centre, double deviation, double noise) const;

 private:
  /// The smallest cost above 0, at which a cost of 0 is modelled. It is 0 on a linear scale.
  double least_cost_ = 0;
};

}  // namespace brood::producer
