#include "producer/search/tuner.hpp"

#include <utility>

#include "common/crypto.hpp"
#include "producer/store/records.hpp"
#include "producer/tuning/estimate.hpp"

namespace brood::producer {
namespace {

/// Of the budget.
constexpr double confirming_share = 0.05;
constexpr std::int64_t most_confirming_trials = 200;
constexpr std::size_t fewest_trials_to_confirm = 8;

}  // namespace

std::vector<OriginStory> Tuner::origins() {
  return {{Origin::start, "The start"},
          {Origin::given, "Given by a user"},
          {Origin::earlier, "Run before this study"},
          {Origin::confirming, "A trial of the recommendation"},
          {Origin::untried, "One of those that were left"}};
}

bool Tuner::has_made(const Candidate& candidate) {
  static const std::vector<OriginStory> own = origins();
  return std::ranges::count(own, candidate.origin, &OriginStory::origin) > 0;
}

Tuner::Tuner(const TunableProblem& problem) : problem_(problem), trials_(problem) {
  if (!problem.is_noisy()) return;
  require_few_axes(problem, "noisy");
  if (auto start = problem.start())
    to_try_.push_back({.genome = std::move(*start), .origin = Origin::start});
}

Json Tuner::save() const {
  return {{"to_try", to_try_},
          {"taken", taken_},
          {"confirming", confirming_},
          {"confirming_trials", confirming_trials_}};
}

void Tuner::restore(const Json& state) {
  to_try_ = state.value("to_try", Json::array()).get<std::deque<Candidate>>();
  taken_ = state.value("taken", Json::array()).get<std::multiset<std::string>>();
  confirming_ = state.value("confirming", Json());
  confirming_trials_ = state.value("confirming_trials", std::size_t{0});
}

std::vector<GivenTrial> Tuner::take(std::vector<GivenTrial> given) {
  std::multiset<std::string> before = taken_;
  std::vector<GivenTrial> were_run;
  for (GivenTrial& trial : given) {
    const Json outcome = trial.outcome ? trial.outcome->to_json() : Json();
    const std::string digest = sha256(to_text(trial.genome) + to_text(outcome)).substr(0, 12);
    if (before.extract(digest)) continue;
    taken_.insert(digest);
    if (trial.outcome) {
      were_run.push_back(std::move(trial));
    } else {
      to_try_.push_back({.genome = std::move(trial.genome), .origin = Origin::given});
    }
  }
  return were_run;
}

std::optional<Candidate> Tuner::ask(const Remaining& remaining, Random& random) {
  if (!to_try_.empty()) {
    Candidate candidate = std::move(to_try_.front());
    to_try_.pop_front();
    return candidate;
  }
  const bool are_last_trials = remaining.share_of_time <= confirming_share ||
                               remaining.evaluations == 1 ||
                               (remaining.share_of_evaluations <= confirming_share &&
                                remaining.evaluations <= most_confirming_trials);
  if (!are_last_trials || trials_.size() < fewest_trials_to_confirm || !trials_.any_succeeded()) {
    confirming_ = nullptr;
    confirming_trials_ = 0;
    return std::nullopt;
  }
  if (confirming_.is_null()) {
    confirming_ = trials_.genome_at(best_guess(trials_.model(), random));
  } else if (may_confirm_another(remaining)) {
    // The point gives way if its own trials have spoken against it.
    const Surrogate model = trials_.model();
    std::vector<Point> points = model.tried();
    points.push_back(problem_.point_of(confirming_));
    if (const Point safest = safest_of(points, model); safest != points.back())
      confirming_ = trials_.genome_at(safest);
  }
  ++confirming_trials_;
  return Candidate{.genome = confirming_, .origin = Origin::confirming};
}

/// Among many trials, some untested point always looks better by luck. So a large study keeps to
/// one point early enough for that point's own trials to give its mean.
bool Tuner::may_confirm_another(const Remaining& remaining) const {
  if (!trials_.are_many()) return true;
  const bool is_early = confirming_trials_ < trials_that_confirm &&
                        std::cmp_greater(remaining.evaluations, trials_that_confirm);
  return is_early || trials_.refute(problem_.point_of(confirming_));
}

void Tuner::observe(IndividualId id, const Genome& genome, const Outcome& outcome) {
  if (problem_.is_noisy()) trials_.note(id, genome, outcome);
}

std::optional<Candidate> Tuner::any_new(const std::function<bool(const Candidate&)>& is_new,
                                        Random& random) const {
  const Genome first = problem_.random(random);
  Candidate candidate{.genome = first, .origin = Origin::untried};
  while (!is_new(candidate)) {
    const std::optional<Genome> next = problem_.genome_after(candidate.genome.tree());
    if (next && *next == first) return std::nullopt;
    candidate.genome = next ? *next : problem_.random(random);
  }
  return candidate;
}

}  // namespace brood::producer
