// A tunable problem's trials as points and scores, and what they recommend.
#pragma once

#include <map>

#include "producer/tuning/surrogate.hpp"
#include "tasks/contract/families/tunable.hpp"

namespace brood::producer {

/// A model of more would take too long, and could learn nothing from the trials that it takes.
constexpr std::size_t max_modelled_axes = 200;
/// Throws a `Misuse` that names `what` beyond that.
void require_few_axes(const TunableProblem& problem, std::string_view what);

/// Of a large study, only the latest and the fittest trials are kept.
class Trials {
 public:
  static constexpr std::size_t latest = 2000;
  static constexpr std::size_t fittest = 200;

  explicit Trials(const TunableProblem& problem) : problem_(problem) {}

  /// Replaces an earlier trial of the same id.
  void note(std::int64_t id, const Genome& genome, const Outcome& outcome);
  std::size_t size() const { return trials_.size(); }
  bool any_succeeded() const;

  /// With `weights` for several objectives, a score is high only if all of those are. Without, it
  /// is the fitness.
  std::vector<Observation> observations(const std::vector<double>& weights = {}) const;
  /// Some trial must have succeeded.
  Surrogate model() const;
  /// Whether a model takes only some of the trials.
  bool are_many() const { return size() > Surrogate::most_trials; }
  /// There must be a trial.
  const Point& latest_point() const { return trials_.rbegin()->second.point; }
  /// Whether the point has had several trials, and most trials nearby beat the best of them.
  bool refute(const Point& point) const;
  /// Exactly as it was tried, if it was.
  Genome genome_at(const Point& point) const;

 private:
  struct Trial {
    Genome genome;
    Point point;
    std::vector<double> scores;  // None for a failure.
  };

  void forget_old();

  const TunableProblem& problem_;
  std::map<std::int64_t, Trial> trials_;
};

/// Of `points`, the one whose mean score is most surely high.
Point safest_of(const std::vector<Point>& points, const Surrogate& model);
/// The same of all points, tried or not.
Point best_guess(const Surrogate& model, Random& random);

}  // namespace brood::producer
