// How far a network that trains in rounds has come, and how it did on the way.
#pragma once

#include "producer/store/candidate.hpp"

namespace brood::producer {

struct LearningCurve {
  /// One validation, which is an individual of the study.
  struct Point {
    IndividualId id = 0;
    std::int64_t samples = 0;
    double fitness = 0;
    double quality = 0;
    double loss = 0;  // The mean since the point before.
    NLOHMANN_DEFINE_TYPE_INTRUSIVE(Point, id, samples, fitness, quality, loss)
  };

  double best_fitness() const;
  /// Whether the last doubling of the samples has gained something.
  bool is_rising() const;
  /// What another network must reach to be the better one to train on. That is the best fitness,
  /// plus what the curve usually moves from one point to the next.
  double fitness_to_beat() const;
  /// As an outcome's `curves`.
  Json curves() const;

  std::string role;
  std::vector<Point> points;  // The first is the candidate that the training began with.
  std::int64_t samples = 0;   // With those since the last point, and those of ancestors.
  std::map<std::string, std::int64_t> samples_by_worker = {};  // Of rounds alone.
  double widening = 1;  // How many times its own MACs the network has at present.
  NLOHMANN_DEFINE_TYPE_INTRUSIVE(LearningCurve, role, points, samples, samples_by_worker, widening)
};

}  // namespace brood::producer
