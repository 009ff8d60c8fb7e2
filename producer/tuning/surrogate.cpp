#include "producer/tuning/surrogate.hpp"

#include <algorithm>
#include <ranges>

#include "producer/tuning/fall_model.hpp"
#include "producer/tuning/falls.hpp"
#include "producer/tuning/gaussian_process.hpp"

namespace brood::producer {
namespace {

Eigen::MatrixXd rows_of(const std::vector<Point>& points) {
  Eigen::MatrixXd rows(points.size(), points.front().size());
  for (Eigen::Index row = 0; const Point& point : points)
    rows.row(row++) = Eigen::RowVectorXd::Map(point.data(), rows.cols());
  return rows;
}

/// Moves the `count` that are nearest to the front, and gives them.
std::span<Observation> nearest(std::vector<Observation>& trials, const Point& centre,
                               std::size_t count) {
  std::ranges::nth_element(
      trials, trials.begin() + static_cast<std::ptrdiff_t>(count), {},
      [&](const Observation& one) { return squared_distance(one.point, centre); });
  return std::span(trials).first(count);
}

/// Of the best trials, the one whose neighbours did best too, as it is the least likely to be luck.
Point most_promising(std::vector<Observation> trials, bool is_noisy) {
  std::vector<Observation> best(is_noisy ? 20 : 1);
  std::ranges::partial_sort_copy(trials, best, std::greater(), &Observation::score,
                                 &Observation::score);
  std::erase_if(best, [](const Observation& one) { return !one.score; });
  const auto median_nearby = [&](const Observation& one) {
    const std::span neighbours = nearest(trials, one.point, 11);
    std::ranges::sort(neighbours, {}, &Observation::score);
    return neighbours[5].score;
  };
  return std::ranges::max(best, {}, median_nearby).point;
}

}  // namespace

struct Surrogate::Models {
  GaussianProcess scores;
  FallModel falls;
};

Surrogate::Surrogate(Axes axes, std::vector<Observation> trials, bool is_noisy, Scale scale)
    : axes_(std::move(axes)) {
  std::vector<double> scores;
  for (const Observation& trial : trials) {
    if (trial.score) scores.push_back(*trial.score);
  }
  fixed_fall_score_ = score_of_falls(scores);
  fall_score_ = fixed_fall_score_.value_or(std::ranges::min(scores));
  for (Observation& trial : trials) {
    if (is_fall(trial.score)) trial.score.reset();
  }
  if (trials.size() > most_trials) {
    nearest(trials, most_promising(trials, is_noisy), most_trials);
    const Observation best = std::ranges::max(trials, {}, &Observation::score);
    trials.resize(most_trials);
    if (!std::ranges::max(trials, {}, &Observation::score).score) trials.back() = best;
  }

  std::vector<Point> stood;
  std::vector<bool> fell;
  scores.clear();
  for (const auto& [point, score] : trials) {
    tried_.push_back(point);
    fell.push_back(!score);
    if (!score) continue;
    stood.push_back(point);
    scores.push_back(*score);
  }
  if (scale == Scale::fitted) scale_ = ScoreScale(scores);
  for (double& score : scores) score = scale_.scaled(score);
  models_ = std::make_unique<Models>(
      GaussianProcess(axes_, rows_of(stood),
                      Eigen::VectorXd::Map(scores.data(), std::ssize(scores)), is_noisy),
      FallModel(axes_, rows_of(tried_), fell));
}

Surrogate::~Surrogate() = default;

void Surrogate::assume(const std::vector<Point>& in_flight) {
  if (!in_flight.empty()) models_->scores.assume(rows_of(in_flight));
}

double Surrogate::noise() const { return models_->scores.noise(); }
double Surrogate::spread() const { return models_->scores.unit(); }

std::vector<Forecast> Surrogate::at(const std::vector<Point>& points) const {
  const Eigen::MatrixXd rows = rows_of(points);
  const auto [centres, deviations] = models_->scores.at(rows);
  const auto [risks, risk_deviations] = models_->falls.at(rows);
  std::vector<Forecast> forecasts;
  for (Eigen::Index i = 0; i < rows.rows(); ++i) {
    const auto [score, score_deviation] = scale_.mean_of(centres[i], deviations[i], noise());
    const double loss = std::max(0.0, score - fall_score_);
    forecasts.push_back(
        {.score = score,
         .score_deviation = score_deviation,
         .risk = risks[i],
         .expected = std::lerp(score, fall_score_, risks[i]),
         .deviation = std::hypot((1 - risks[i]) * score_deviation, loss * risk_deviations[i])});
  }
  return forecasts;
}

Point Surrogate::best_of(const std::vector<Point>& points, const Worth& worth) const {
  const std::vector<Forecast> forecasts = at(points);
  return points[std::ranges::max_element(forecasts, {}, worth) - forecasts.begin()];
}

/// Axis by axis, and then in random directions, which lead along a cliff that lies askew.
Point Surrogate::climb(Point point, const Worth& worth, const Point& centre, double radius,
                       Random& random) const {
  const auto inside = [&](double place, std::size_t axis) {
    if (!axes_[axis].choices.empty()) return place;
    return on_grid(std::clamp(place, centre[axis] - radius, centre[axis] + radius), axes_[axis]);
  };
  for (const double step : {radius / 2, radius / 5, radius / 20}) {
    for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
      std::vector<double> places = axes_[axis].choices;
      if (places.empty())
        places = {point[axis] - 2 * step, point[axis] - step, point[axis] + step,
                  point[axis] + 2 * step};
      std::vector<Point> points{point};
      for (const double place : places) points.emplace_back(point)[axis] = inside(place, axis);
      point = best_of(points, worth);
    }
    std::vector<Point> points{point};
    while (points.size() < 40) {
      Point& other = points.emplace_back(near(point, step / 2, axes_, random));
      for (std::size_t axis = 0; axis < axes_.size(); ++axis)
        other[axis] = inside(other[axis], axis);
    }
    point = best_of(points, worth);
  }
  return point;
}

double on_grid(double place, const Axis& axis) {
  place = std::clamp(place, 0.0, 1.0);
  if (axis.values == 0) return place;
  return (std::min(std::floor(place * axis.values), axis.values - 1) + 0.5) / axis.values;
}

double squared_distance(const Point& first, const Point& second) {
  double sum = 0;
  for (std::size_t i = 0; i < first.size(); ++i)
    sum += (first[i] - second[i]) * (first[i] - second[i]);
  return sum;
}

Point near(Point point, double deviation, const Axes& axes, Random& random) {
  for (std::size_t i = 0; i < axes.size(); ++i) {
    if (axes[i].choices.empty()) {
      // A step must be able to reach the next whole number.
      const double least = axes[i].values > 0 ? 0.35 / axes[i].values : 0;
      point[i] = on_grid(point[i] + std::max(deviation, least) * random.normal(), axes[i]);
    } else if (random.chance(2 * deviation)) {
      point[i] = random.pick(axes[i].choices);
    }
  }
  return point;
}

}  // namespace brood::producer
