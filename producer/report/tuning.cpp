#include "producer/report/tuning.hpp"

#include "producer/tuning/estimate.hpp"
#include "producer/tuning/trials.hpp"

namespace brood::producer {
namespace {

constexpr std::size_t fewest_trials_for_effects = 8;
constexpr int band_steps = 20;

Trials trials_in(StudyReader& reader, const TunableProblem& problem) {
  Trials trials(problem);
  reader.visit_latest_and_fittest(Trials::latest, Trials::fittest,
                                  std::bind_front(&Trials::note, &trials));
  return trials;
}

/// A study that has ended by confirming a point names no untried point. A large study names the
/// confirmed point itself, as any other that looks better is likely to have been lucky.
Point recommended_point(StudyReader& reader, const Trials& trials, const Surrogate& model,
                        const TunableProblem& problem) {
  if (reader.origin_of(reader.tally().last_id) == Origin::confirming)
    return trials.are_many() ? trials.latest_point() : safest_of(model.tried(), model);
  Random random(1);
  const Point guess = best_guess(model, random);
  const bool was_tried = std::ranges::count(model.tried(), guess) > 0;
  return was_tried ? guess : problem.point_of(problem.genome_at(guess));
}

/// `point` with each of the axis's values in turn.
std::vector<Point> along(std::size_t axis, const Point& point, const Axes& axes, int steps) {
  std::vector<double> places = axes[axis].choices;
  for (int step = 0; axes[axis].choices.empty() && step <= steps; ++step)
    places.push_back(1.0 * step / steps);
  std::vector<Point> points(places.size(), point);
  for (std::size_t i = 0; i < places.size(); ++i) points[i][axis] = places[i];
  return points;
}

/// For each axis, how the expected score varies when a trial takes its value from another trial.
/// So it tells of the region that was searched. They add up to 1.
std::vector<double> importances(const Surrogate& model) {
  Random random(1);
  std::vector<Point> points(40);
  for (Point& point : points) point = random.pick(model.tried());
  const std::vector<Forecast> before = model.at(points);
  std::vector<double> shares(model.axes().size());
  for (std::size_t axis = 0; axis < shares.size(); ++axis) {
    std::vector<Point> changed = points;
    for (Point& point : changed) point[axis] = random.pick(model.tried())[axis];
    for (std::size_t i = 0; const Forecast& after : model.at(changed))
      shares[axis] += std::pow((after.expected - before[i++].expected) / model.spread(), 2);
  }
  const double sum = std::accumulate(shares.begin(), shares.end(), 1e-300);
  for (double& share : shares) share /= sum;
  return shares;
}

}  // namespace

std::optional<Recommendation> recommendation_of(StudyReader& reader, const Problem& problem) {
  const auto* tunable = problem.as<TunableProblem>();
  if (tunable == nullptr || !tunable->is_noisy()) return std::nullopt;
  const Trials trials = trials_in(reader, *tunable);
  if (!trials.any_succeeded()) return std::nullopt;
  const Surrogate model = trials.model();
  const Point point = recommended_point(reader, trials, model, *tunable);
  const Estimate estimate = estimate_at(point, trials.observations(), model);
  const auto [low, high] =
      std::minmax({tunable->value_of(estimate.low), tunable->value_of(estimate.high)});
  return Recommendation{.parameters = trials.genome_at(point),
                        .expected = tunable->value_of(estimate.expected),
                        .low = low,
                        .high = high,
                        .risk = estimate.risk,
                        .trials = static_cast<std::size_t>(estimate.trials)};
}

std::optional<std::vector<FrontTrial>> pareto_front_of(StudyReader& reader,
                                                       const Problem& problem) {
  const auto* tunable = problem.as<TunableProblem>();
  if (tunable == nullptr || tunable->objectives().size() < 2) return std::nullopt;
  std::vector<std::pair<std::vector<double>, FrontTrial>> front;
  reader.replay([&](IndividualId id, const Candidate& candidate, const Outcome& outcome) {
    if (!outcome.fitness) return;
    const auto covers = [](const auto& one, const auto& other) {
      return std::ranges::equal(one, other, std::greater_equal());
    };
    const std::vector<double> scores = tunable->scores_of(outcome);
    if (std::ranges::any_of(front, [&](const auto& one) { return covers(one.first, scores); }))
      return;
    std::erase_if(front, [&](const auto& one) { return covers(scores, one.first); });
    front.emplace_back(scores, FrontTrial{id, candidate.genome.tree(), outcome.metrics});
  });
  std::ranges::sort(front, std::greater(), [](const auto& one) -> auto& { return one.first; });
  std::vector<FrontTrial> trials;
  trials.reserve(front.size());
  for (auto& [scores, trial] : front) trials.push_back(std::move(trial));
  return trials;
}

void add_effects(Json& parameters, StudyReader& reader, const Problem& problem) {
  const auto* tunable = problem.as<TunableProblem>();
  if (tunable == nullptr || tunable->dimensions() > max_modelled_axes) return;
  const Trials trials = trials_in(reader, *tunable);
  if (trials.size() < fewest_trials_for_effects || !trials.any_succeeded()) return;
  const Surrogate model = trials.model();
  const Point centre = recommended_point(reader, trials, model, *tunable);
  const std::vector<Observation> observations = trials.observations();
  const std::vector<double> shares = importances(model);
  for (Json& parameter : parameters) {
    const std::size_t axis = parameter.at("axis");
    parameter["importance"] = shares[axis];
    const std::vector<Point> points = along(axis, centre, model.axes(), band_steps);
    for (std::size_t i = 0; const Forecast& forecast : model.at(points)) {
      const Estimate estimate = modelled_estimate(forecast, model, observations);
      parameter["band"].push_back({{"value", tunable->value_on(axis, points[i++][axis])},
                                   {"mean", estimate.expected},
                                   {"low", estimate.low},
                                   {"high", estimate.high}});
    }
  }
}

}  // namespace brood::producer
