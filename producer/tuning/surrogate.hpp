// What a study's trials say of points that were not tried. Falls are modelled apart from the
// scores of the trials that stood, so that a cliff does not bend the slope that leads to it.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "common/random.hpp"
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
  /// Beyond so many trials it takes those around the most promising one, which bounds its time.
  static constexpr std::size_t most_trials = 200;

  /// At least one of the trials must have a score.
  Surrogate(Axes axes, std::vector<Observation> trials, bool is_noisy);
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
  /// Those that it has learned from.
  const std::vector<Point>& tried() const { return tried_; }
  /// The deviations of one trial's score from the truth, and of all scores from their mean.
  double noise() const;
  double spread() const;

 private:
  struct Models;

  Axes axes_;
  std::vector<Point> tried_;
  double fall_score_ = 0;
  std::unique_ptr<Models> models_;
};

/// Moved by normal noise, and each choice with a chance to another. It stays in the unit cube.
Point near(Point point, double deviation, const Axes& axes, Random& random);

}  // namespace brood::producer
