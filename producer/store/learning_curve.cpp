#include "producer/store/learning_curve.hpp"

namespace brood::producer {

double LearningCurve::best_fitness() const {
  return std::ranges::max(points, {}, &Point::fitness).fitness;
}

bool LearningCurve::is_rising() const {
  constexpr double least_gain = 0.002;  // As a share of the fitness.
  double at_half = -HUGE_VAL;
  for (const Point& point : points) {
    if (2 * point.samples <= points.back().samples) at_half = std::max(at_half, point.fitness);
  }
  return best_fitness() - at_half > least_gain * std::abs(best_fitness());
}

double LearningCurve::fitness_to_beat() const {
  const std::size_t steps = std::min<std::size_t>(3, points.size() - 1);
  double margin = 0;
  for (std::size_t i = points.size() - steps; i < points.size(); ++i)
    margin += std::abs(points[i].quality - points[i - 1].quality) / static_cast<double>(steps);
  return best_fitness() + margin;
}

Json LearningCurve::curves() const {
  Json lists;
  for (const Point& point : points) {
    lists["samples"].push_back(point.samples);
    lists["quality"].push_back(point.quality);
    lists["loss"].push_back(point.loss);
  }
  return lists;
}

}  // namespace brood::producer
