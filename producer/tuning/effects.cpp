#include "producer/tuning/effects.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "producer/tuning/fall_model.hpp"
#include "producer/tuning/falls.hpp"
#include "producer/tuning/gaussian_process.hpp"

namespace brood::producer {
namespace {

constexpr int trend_steps = 20;

/// Each next trial is the one furthest from those that are taken. A search that has converged has
/// most trials in one spot, which says nothing of the rest of the ranges.
std::vector<Observation> spread_out(std::vector<Observation> trials, std::size_t count) {
  if (trials.size() <= count) return trials;
  std::vector<Observation> taken;
  std::vector<double> gaps(trials.size(), HUGE_VAL);
  while (taken.size() < count) {
    const auto furthest = std::ranges::max_element(gaps) - gaps.begin();
    const Point& point = taken.emplace_back(trials[furthest]).point;
    for (std::size_t i = 0; i < trials.size(); ++i)
      gaps[i] = std::min(gaps[i], squared_distance(trials[i].point, point));
    gaps[furthest] = -1;
  }
  return taken;
}

/// The least and greatest score, but for those that lie ten times further out than the range of the
/// rest, as a program's penalty of a billion does. Empty if no trial succeeded.
std::optional<std::pair<double, double>> usual_scores(const std::vector<Observation>& trials) {
  std::vector<double> scores;
  for (const Observation& trial : trials) {
    if (trial.score) scores.push_back(*trial.score);
  }
  if (scores.empty()) return std::nullopt;
  std::ranges::sort(scores);
  const double low = scores[scores.size() / 10];
  const double high = scores[scores.size() - 1 - scores.size() / 10];
  const double reach = high > low ? 10 * (high - low) : HUGE_VAL;
  return std::pair(*std::ranges::lower_bound(scores, low - reach),
                   *std::prev(std::ranges::upper_bound(scores, high + reach)));
}

Eigen::MatrixXd uniform_points(const Axes& axes, Eigen::Index count, Random& random) {
  Eigen::MatrixXd points(count, std::ssize(axes));
  for (Eigen::Index column = 0; const Axis& axis : axes) {
    for (double& place : points.col(column++)) {
      place = axis.choices.empty() ? on_grid(random.uniform(), axis) : random.pick(axis.choices);
    }
  }
  return points;
}

/// Sobol's total effects, by Jansen's estimator: how far the score moves if one axis is drawn anew.
std::vector<double> total_effects(const auto& score_at, const Axes& axes) {
  Random random(1);
  const auto count = std::clamp<Eigen::Index>(8000 / std::ssize(axes), 40, 2000);
  const Eigen::MatrixXd points = uniform_points(axes, count, random);
  const Eigen::MatrixXd others = uniform_points(axes, count, random);
  const Eigen::ArrayXd before = score_at(points);
  std::vector<double> effects;
  for (Eigen::Index axis = 0; axis < points.cols(); ++axis) {
    Eigen::MatrixXd changed = points;
    changed.col(axis) = others.col(axis);
    effects.push_back((score_at(changed) - before).square().sum());
  }
  return effects;
}

/// Empty unless the model predicts left-out values better than it would pure noise. It does predict
/// some of that, as it has chosen its length scales on these very points.
std::optional<GaussianProcess> telling_model(const Axes& axes, const Eigen::MatrixXd& points,
                                             const Eigen::VectorXd& values) {
  if (values.size() == 0 || values.minCoeff() == values.maxCoeff()) return std::nullopt;
  GaussianProcess model(axes, points, values, true, GaussianProcess::Purpose::explain);
  const double by_chance = (5 + 3.5 * std::log(axes.size())) / static_cast<double>(values.size());
  if (model.predicted_share() < std::min(0.9, 0.08 + by_chance)) return std::nullopt;
  return model;
}

struct Dot {
  double place;
  double score;
  double weight = 1;
};

/// Those near a place, with the weights of Cleveland's LOWESS. Where dots are few, it reaches out.
std::vector<Dot> dots_near(double place, std::vector<Dot> dots) {
  constexpr std::size_t fewest = 8;
  const auto distance = [&](const Dot& dot) { return std::abs(dot.place - place); };
  std::ranges::sort(dots, {}, distance);
  const double reach = std::max(0.07, 1.2 * distance(dots[std::min(fewest, dots.size()) - 1]));
  std::erase_if(dots, [&](const Dot& dot) { return distance(dot) >= reach; });
  for (Dot& dot : dots) dot.weight = std::pow(1 - std::pow(distance(dot) / reach, 3), 3);
  return dots;
}

double weighted_mean(const std::vector<Dot>& dots, const auto& value_of) {
  double sum = 0;
  double weights = 0;
  for (const Dot& dot : dots) {
    sum += dot.weight * value_of(dot);
    weights += dot.weight;
  }
  return sum / weights;
}

/// From a straight line through the dots, and from how far they scatter around it.
TrendPoint trend_at(double place, std::vector<Dot> dots) {
  const auto [worst, best] = std::ranges::minmax(dots, {}, &Dot::score);
  const double centre = weighted_mean(dots, [](const Dot& dot) { return dot.place; });
  const double slope =
      weighted_mean(dots, [&](const Dot& dot) { return (dot.place - centre) * dot.score; }) /
      weighted_mean(dots, [&](const Dot& dot) { return std::pow(dot.place - centre, 2) + 1e-5; });
  for (Dot& dot : dots)
    dot.score = std::clamp(dot.score + slope * (place - dot.place), worst.score, best.score);
  std::ranges::sort(dots, {}, &Dot::score);
  const double mean = weighted_mean(dots, [](const Dot& dot) { return dot.score; });
  const std::size_t tail = dots.size() / 40;
  return {.place = place,
          .mean = mean,
          .low = std::min(mean, dots[tail].score),
          .high = std::max(mean, dots[dots.size() - 1 - tail].score)};
}

}  // namespace

std::optional<std::vector<double>> importances_of(const Axes& axes,
                                                  std::vector<Observation> trials) {
  trials = spread_out(std::move(trials), Surrogate::most_trials);
  const auto usual = usual_scores(trials);
  if (!usual) return std::nullopt;
  std::vector<double> all_scores;
  for (const Observation& trial : trials) {
    if (trial.score) all_scores.push_back(*trial.score);
  }
  const std::optional<double> fall_score = score_of_falls(all_scores);
  // From 0 for the worst usual score to 1 for the best.
  const auto scaled = [worst = usual->first, best = usual->second](double score) {
    return best > worst ? (std::clamp(score, worst, best) - worst) / (best - worst) : 1;
  };

  // As in a `Surrogate`, falls have their own model. One smooth surface would explain a cliff by
  // whatever else its few trials have in common.
  Eigen::MatrixXd points(trials.size(), axes.size());
  Eigen::VectorXd scores(trials.size());
  Eigen::VectorXd falls(trials.size());
  std::vector<Eigen::Index> stood;
  for (Eigen::Index row = 0; const auto& [point, score] : trials) {
    points.row(row) = Eigen::RowVectorXd::Map(point.data(), points.cols());
    scores[row] = scaled(score.value_or(0));
    falls[row] = score && score != fall_score ? 0 : 1;
    if (falls[row] == 0) stood.push_back(row);
    ++row;
  }
  const auto slope = telling_model(axes, points(stood, Eigen::indexing::all), scores(stood));
  std::optional<FallModel> cliff;
  if (telling_model(axes, points, falls))
    cliff.emplace(axes, points, std::vector<bool>(falls.begin(), falls.end()));
  if (!slope && !cliff) return std::nullopt;

  const auto score_at = [&](const Eigen::MatrixXd& at) -> Eigen::ArrayXd {
    Eigen::ArrayXd score = Eigen::ArrayXd::Constant(at.rows(), scores(stood).mean());
    if (slope) score = slope->mean_at(at);
    if (cliff) score *= 1 - cliff->at(at).chance;
    return score;
  };
  std::vector<double> shares = total_effects(score_at, axes);
  const double sum = std::accumulate(shares.begin(), shares.end(), 1e-300);
  for (double& share : shares) share /= sum;
  return shares;
}

std::vector<TrendPoint> trend_along(std::size_t axis, const Axes& axes,
                                    std::vector<Observation> trials) {
  // The first trials are the most varied, so they show best which scores are usual.
  constexpr std::size_t first_trials = 50;
  std::erase_if(trials, [](const Observation& trial) { return !trial.score; });
  const auto usual =
      usual_scores({trials.begin(), std::ranges::next(trials.begin(), first_trials, trials.end())});
  if (!usual) return {};
  const double least = usual->first - 10 * (usual->second - usual->first);
  std::vector<Dot> dots;
  std::set<double> places;
  for (const auto& [point, score] : trials) {
    if (score < least) continue;
    dots.push_back({point[axis], score.value_or(0)});
    places.insert(point[axis]);
  }

  std::vector<TrendPoint> trend;
  const double values = axes[axis].values;
  if (!axes[axis].choices.empty() || (values > 0 && values <= trend_steps)) {
    for (const double place : places) {
      std::vector<Dot> own = dots;
      std::erase_if(own, [&](const Dot& dot) { return dot.place != place; });
      trend.push_back(trend_at(place, std::move(own)));
    }
    return trend;
  }
  for (int step = 0; step <= trend_steps; ++step) {
    const double place = std::lerp(*places.begin(), *places.rbegin(), 1.0 * step / trend_steps);
    trend.push_back(trend_at(place, dots_near(place, dots)));
  }
  return trend;
}

}  // namespace brood::producer
