#include "producer/tuning/estimate.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "producer/tuning/moments.hpp"

namespace brood::producer {
namespace {

/// For 95%. A normal distribution needs 1.96, but a model that has chosen both its own settings and
/// the point is surer than it should be. The figure was set on simulated problems.
constexpr double interval_deviations = 2.8;
/// From this many trials on, a sign that no score has had is taken to be impossible.
constexpr std::size_t trials_that_show_the_sign = 20;
constexpr std::size_t neighbours = 30;
/// Enough to include an outcome that has a chance of 5%, 19 times in 20.
constexpr std::size_t neighbours_for_extremes = 60;
constexpr double widest_log_reach = 7;  // A factor of 1,000.

/// Hall's interval, which corrects Student's for skewed scores ("On the removal of skewness by
/// transformation", 1992), together with Student's own.
Estimate mean_with_interval(std::span<const double> scores) {
  const auto count = static_cast<double>(scores.size());
  const auto [mean, deviation, skew] = Moments::of(scores);
  const double student = 1.96 + 2.8 / (count - 1);  // The 97.5% quantile, from 10 scores on.
  const double slant = skew / (3 * std::sqrt(count));
  const auto corrected = [&](double quantile) {
    if (std::abs(slant) < 1e-6) return quantile;
    return (std::cbrt(1 + 3 * slant * (quantile - slant / 2)) - 1) / slant;
  };
  const double error = deviation / std::sqrt(count);
  return {.expected = mean,
          .low = mean - error * std::max(student, corrected(student)),
          .high = mean - error * std::min(-student, corrected(-student))};
}

/// `scores` are ordered by distance from a point, and the first `own` are of the point itself.
Estimate own_estimate(const std::vector<double>& scores, std::size_t own) {
  Estimate estimate = mean_with_interval(std::span(scores).first(own));
  // An outcome with a chance below 3 in n may well be missing from n trials. The scores nearby
  // show how far off such an outcome would be.
  const auto [worst, best] = std::ranges::minmax(
      std::span(scores).first(std::min(scores.size(), own + neighbours_for_extremes)));
  const double unseen = 3 / static_cast<double>(own);
  estimate.low = std::min(estimate.low, std::lerp(estimate.expected, worst, unseen));
  estimate.high = std::max(estimate.high, std::lerp(estimate.expected, best, unseen));
  return estimate;
}

Estimate believable(Estimate estimate, const std::vector<Observation>& trials) {
  double worst = HUGE_VAL;
  double best = -HUGE_VAL;
  for (const Observation& trial : trials) {
    worst = std::min(worst, trial.score.value_or(worst));
    best = std::max(best, trial.score.value_or(best));
  }
  estimate.expected = std::clamp(estimate.expected, worst, best);
  estimate.low = std::min(estimate.low, estimate.expected);
  estimate.high = std::max(estimate.high, estimate.expected);
  if (trials.size() >= trials_that_show_the_sign) {
    if (best <= 0) estimate.high = std::min(estimate.high, 0.0);
    if (worst >= 0) estimate.low = std::max(estimate.low, 0.0);
  }
  return estimate;
}

/// The model's own mean and interval, kept within what the scores of `trials` make believable.
Estimate modelled_estimate(const Forecast& forecast, const Surrogate& model,
                           const std::vector<Observation>& trials) {
  const double expected = forecast.expected;
  const double reach = interval_deviations * forecast.deviation;
  Estimate estimate{.expected = expected,
                    .low = expected - reach,
                    .high = expected + reach,
                    .risk = forecast.risk};
  if (model.scale().is_logarithmic() && expected != 0) {
    const double factor = std::exp(std::min(reach / std::abs(expected), widest_log_reach));
    estimate.low = std::min(expected * factor, expected / factor);
    estimate.high = std::max(expected * factor, expected / factor);
  }
  return believable(estimate, trials);
}

/// Where one more score would lie, by Student's distribution. A few scores can agree by chance, so
/// their deviation is taken to be at least a tenth of their size.
Estimate estimate_from_few(double expected, const std::vector<Observation>& trials,
                           double fall_score) {
  // The 97.5% quantiles for 1 to 9 scores. One score alone has that of two.
  constexpr std::array student{12.71, 12.71, 4.30, 3.18, 2.78, 2.57, 2.45, 2.36, 2.31};
  std::vector<double> scores;
  scores.reserve(trials.size());
  for (const Observation& trial : trials) scores.push_back(trial.score.value_or(fall_score));
  const double deviation =
      std::max(scores.size() > 1 ? Moments::of(scores).deviation : 0, std::abs(expected) / 10);
  const double reach = student.at(scores.size() - 1) * deviation *
                       std::sqrt(1 + 1 / static_cast<double>(scores.size()));
  return {.low = expected - reach, .high = expected + reach};
}

}  // namespace

Estimate estimate_at(const Point& point, std::vector<Observation> trials, const Surrogate& model) {
  const auto own = static_cast<std::size_t>(std::ranges::count(trials, point, &Observation::point));
  Estimate estimate = modelled_estimate(model.at({point}).front(), model, trials);
  estimate.trials = own;
  if (own < trials_that_confirm && model.scale().is_logarithmic()) {
    // The scale is a guess too, so the interval must hold on either.
    const Surrogate linear(model.axes(), trials, true);
    estimate.widen_to(modelled_estimate(linear.at({point}).front(), linear, trials));
  }
  if (trials.size() < trials_for_an_interval)
    estimate.widen_to(estimate_from_few(estimate.expected, trials, model.fall_score()));
  if (own < trials_that_confirm && trials.size() <= Surrogate::most_trials / 2) return estimate;

  std::ranges::stable_sort(
      trials, {}, [&](const Observation& trial) { return squared_distance(trial.point, point); });
  std::vector<double> scores;
  scores.reserve(trials.size());
  for (const Observation& trial : trials)
    scores.push_back(trial.score.value_or(model.fall_score()));
  if (own >= trials_that_confirm) {
    estimate = own_estimate(scores, own);
    estimate.trials = own;
    const auto falls = std::ranges::count_if(std::span(trials).first(own), [&](const auto& trial) {
      return model.is_fall(trial.score);
    });
    estimate.risk = static_cast<double>(falls) / static_cast<double>(own);
    return believable(estimate, trials);
  }
  // Among many trials some are lucky, and the model takes a lucky streak for a peak.
  estimate.widen_to(mean_with_interval(std::span(scores).first(neighbours)));
  return believable(estimate, trials);
}

}  // namespace brood::producer
