#include "producer/tuning/score_scale.hpp"

#include <algorithm>
#include <cmath>

#include "producer/tuning/moments.hpp"

namespace brood::producer {

ScoreScale::ScoreScale(const std::vector<double>& scores) {
  constexpr std::size_t fewest_scores = 5;
  const auto [worst, best] = std::ranges::minmax(scores);
  if (scores.size() < fewest_scores || worst == best || best > 0) return;
  least_cost_ = -worst;
  for (const double score : scores) {
    if (score < 0) least_cost_ = std::min(least_cost_, -score);
  }
  std::vector<double> logarithms(scores.size());
  std::ranges::transform(scores, logarithms.begin(), [&](double score) { return scaled(score); });
  const double tail = -Moments::of(scores).skew;
  const bool spans_much = -worst > 5 * least_cost_;
  if (!spans_much || tail < 0.5 || std::abs(Moments::of(logarithms).skew) > tail) least_cost_ = 0;
}

double ScoreScale::scaled(double score) const {
  return is_logarithmic() ? -std::log(std::max(least_cost_, -score)) : score;
}

ScoreScale::Mean ScoreScale::mean_of(double centre, double deviation, double noise) const {
  if (!is_logarithmic()) return {centre, deviation};
  const double cost = std::exp(std::min(noise * noise / 2 - centre, 600.0));  // Still finite.
  return {-cost, cost * deviation};
}

}  // namespace brood::producer
