#include "producer/report/tuning.hpp"

#include "producer/store/queries.hpp"
#include "producer/tuning/effects.hpp"
#include "producer/tuning/estimate.hpp"
#include "producer/tuning/trials.hpp"

namespace brood::producer {
namespace {

constexpr std::size_t fewest_trials_for_effects = 8;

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

/// The first trials, which are the most varied, and an even sample of the rest.
std::vector<Observation> trials_from_all_over(StudyReader& reader, const TunableProblem& problem) {
  constexpr std::int64_t count = 600;
  std::set<IndividualId> ids;
  for (const IndividualId id : select_ids(reader, {.is_descending = false}, 0, count))
    ids.insert(id);
  for (const IndividualRow& row : even_sample(reader, count)) ids.insert(row.id);
  std::vector<Observation> trials;
  for (const IndividualId id : ids) {
    const Outcome outcome = reader.outcome(id).value_or(Outcome{});
    if (outcome.is_struck) continue;
    trials.push_back({problem.point_of(reader.genome(id).value_or(Genome())), outcome.fitness});
  }
  return trials;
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
                        .trials = estimate.trials,
                        .metric = tunable->objectives().front(),
                        .is_rough = trials.size() < trials_for_an_interval};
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
  const std::vector<Observation> trials = trials_from_all_over(reader, *tunable);
  if (trials.size() < fewest_trials_for_effects) return;
  const auto shares = importances_of(tunable->axes(), trials);
  for (Json& parameter : parameters) {
    const std::size_t axis = parameter.at("axis");
    parameter["importance"] = shares ? (*shares)[axis] : 0;
    parameter["band"] = Json::array();
    for (const auto& [place, mean, low, high] : trend_along(axis, tunable->axes(), trials)) {
      parameter["band"].push_back({{"value", tunable->value_on(axis, place)},
                                   {"mean", mean},
                                   {"low", low},
                                   {"high", high}});
    }
  }
}

}  // namespace brood::producer
