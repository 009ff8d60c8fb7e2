#include "producer/tuning/trials.hpp"

#include <ranges>

namespace brood::producer {
namespace {

double cautious_worth(const Forecast& forecast) {
  return forecast.expected - forecast.deviation / 2;
}

}  // namespace

void require_few_axes(const TunableProblem& problem, std::string_view what) {
  if (problem.dimensions() <= max_modelled_axes) return;
  throw Misuse("{} takes parameters of up to {} values, and these have {}; hold some fixed", what,
               max_modelled_axes, problem.dimensions());
}

void Trials::note(std::int64_t id, const Genome& genome, const Outcome& outcome) {
  trials_.erase(id);
  if (outcome.is_struck) return;
  trials_[id] = {.genome = genome, .point = problem_.point_of(genome), .scores = {}};
  if (outcome.fitness) trials_[id].scores = problem_.scores_of(outcome);
  if (trials_.size() > latest + 2 * fittest) forget_old();
}

void Trials::forget_old() {
  std::vector<std::int64_t> old;
  for (const auto& [id, trial] : trials_ | std::views::take(trials_.size() - latest))
    old.push_back(id);
  std::ranges::sort(old, std::greater(),
                    [&](std::int64_t id) -> auto& { return trials_.at(id).scores; });
  for (const std::int64_t id : old | std::views::drop(fittest)) trials_.erase(id);
}

bool Trials::any_succeeded() const {
  return std::ranges::any_of(trials_, [](const auto& one) { return !one.second.scores.empty(); });
}

/// Chebyshev's rule, as a weighted sum would miss the parts of a front that bulge inwards.
std::vector<Observation> Trials::observations(const std::vector<double>& weights) const {
  std::vector<double> lows(weights.size(), HUGE_VAL);
  std::vector<double> highs(weights.size(), -HUGE_VAL);
  for (const auto& [id, trial] : trials_) {
    for (std::size_t i = 0; i < std::min(weights.size(), trial.scores.size()); ++i) {
      lows[i] = std::min(lows[i], trial.scores[i]);
      highs[i] = std::max(highs[i], trial.scores[i]);
    }
  }
  const auto score_of = [&](const std::vector<double>& scores) -> std::optional<double> {
    if (scores.empty()) return std::nullopt;
    if (weights.size() < 2) return scores.front();
    double largest = 0;
    double sum = 0;
    for (std::size_t i = 0; i < weights.size(); ++i) {
      const double shortfall = weights[i] * (highs[i] - scores[i]) / (highs[i] - lows[i] + 1e-300);
      largest = std::max(largest, shortfall);
      sum += shortfall;
    }
    return -largest - 0.05 * sum;
  };
  std::vector<Observation> all;
  all.reserve(trials_.size());
  for (const auto& [id, trial] : trials_) all.push_back({trial.point, score_of(trial.scores)});
  return all;
}

Surrogate Trials::model() const {
  // More repeats of one point would crowd all other points out of the model.
  constexpr int most_repeats = 20;
  std::map<Point, int> repeats;
  std::vector<Observation> some;
  for (Observation& trial : observations()) {
    // Failures are counted apart, so that a trial that succeeded is always left.
    Point key = trial.point;
    key.push_back(trial.score ? 1 : 0);
    if (!are_many() || ++repeats[key] <= most_repeats) some.push_back(std::move(trial));
  }
  return {problem_.axes(), std::move(some), problem_.is_noisy(), Surrogate::Scale::fitted};
}

bool Trials::refute(const Point& point) const {
  constexpr std::size_t fewest_own = 5;
  constexpr std::size_t nearby = 32;
  std::vector<std::optional<double>> own;
  std::vector<std::pair<double, std::optional<double>>> others;  // With their distances.
  for (const auto& [id, trial] : trials_) {
    const auto score = trial.scores.empty() ? std::nullopt : std::optional(trial.scores.front());
    if (trial.point == point) {
      own.push_back(score);
    } else {
      others.emplace_back(squared_distance(trial.point, point), score);
    }
  }
  if (own.size() < fewest_own || others.size() < nearby) return false;
  std::ranges::nth_element(others, others.begin() + nearby - 1);
  const auto best = std::ranges::max(own);
  const auto is_better = [&](const auto& other) { return other.second > best; };
  return std::ranges::count_if(others | std::views::take(nearby), is_better) > 16;
}

Genome Trials::genome_at(const Point& point) const {
  for (const auto& [id, trial] : trials_) {
    if (trial.point == point) return trial.genome;
  }
  return problem_.genome_at(point);
}

Point safest_of(const std::vector<Point>& points, const Surrogate& model) {
  return model.best_of(points, cautious_worth);
}

Point best_guess(const Surrogate& model, Random& random) {
  const Point tried = safest_of(model.tried(), model);
  double radius = 0.4;
  if (model.tried().size() > Surrogate::most_trials / 2) {
    // So many trials may lie in a small cluster, outside which the model knows only its prior.
    double squares = 0;
    for (const Point& point : model.tried()) squares += squared_distance(point, tried);
    const auto values = static_cast<double>(model.tried().size() * tried.size());
    radius = std::min(radius, std::sqrt(squares / values / 2));
  }
  return model.climb(tried, cautious_worth, tried, radius, random);
}

}  // namespace brood::producer
