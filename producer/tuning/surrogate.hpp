// What a study's trials say of points that were not tried. Falls are modelled apart from the
// scores of the trials that stood, so that a cliff does not bend the slope that leads to it.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "common/random.hpp"
#include "producer/tuning/score_scale.hpp"
#include "tasks/contract/axis.hpp"

namespace brood::producer {

struct Observation {
  Point point;
  std::optional<double> score;  // Higher is better. Empty for a failure.
};

struct Forecast {
  double score = 0;  // Of a trial that stands.
  double score_deviation = 0;
  double risk = 0;      // The chance of a fall.
  double expected = 0;  // The mean score, falls included. A failure counts as the worst score.
  double deviation = 0;
};

class Surrogate {
 public:
  /// Beyond so many trials the model takes only the nearest to the most promising one, which bounds
  /// its time.
  static constexpr std::size_t most_trials = 200;

  /// `fitted` lets the scores choose their `ScoreScale`.
  enum class Scale { linear, fitted };

  /// At least one of the trials must have a score.
  Surrogate(Axes axes, std::vector<Observation> trials, bool is_noisy, Scale scale = Scale::linear);
  ~Surrogate();

  /// See `GaussianProcess::assume`.
  void assume(const std::vector<Point>& in_flight);
  std::vector<Forecast> at(const std::vector<Point>& points) const;

  using Worth = std::function<double(const Forecast&)>;
  Point best_of(const std::vector<Point>& points, const Worth& worth) const;
  /// The best that it finds within `radius` of `centre` on every axis, starting from `point`.
  Point climb(Point point, const Worth& worth, const Point& centre, double radius,
              Random& random) const;

  const Axes& axes() const { return axes_; }
  /// The points that the model has learned from.
  const std::vector<Point>& tried() const { return tried_; }
  /// The deviations of one trial's score from the truth, and of all scores from their mean. Both
  /// are on the model's scale.
  double noise() const;
  double spread() const;
  const ScoreScale& scale() const { return scale_; }
  /// The score at which a failure counts: the fixed score of falls, or else the worst score.
  double fall_score() const { return fall_score_; }
  bool is_fall(std::optional<double> score) const { return !score || score == fixed_fall_score_; }

 private:
  struct Models;

  Axes axes_;
  std::vector<Point> tried_;
  ScoreScale scale_;
  std::optional<double> fixed_fall_score_;
  double fall_score_ = 0;
  std::unique_ptr<Models> models_;
};

/// Whole numbers lie in the middle of equal shares of their axis.
double on_grid(double place, const Axis& axis);

double squared_distance(const Point& first, const Point& second);

/// Moved by normal noise, and each choice with a chance to another. It stays in the unit cube.
Point near(Point point, double deviation, const Axes& axes, Random& random);

}  // namespace brood::producer
