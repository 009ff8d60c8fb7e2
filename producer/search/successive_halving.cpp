#include "producer/search/successive_halving.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <ranges>
#include <span>

namespace brood::producer {
namespace {

constexpr std::size_t trainings_per_rung = 100;
/// A training that ends after the study is lost, so its time is reckoned this much longer.
constexpr double caution = 1.3;
/// The same for one that is many times longer, and so has less of the first one's overhead.
constexpr double whole_time_caution = 1.1;
/// With this share of the time left, a bred genome may challenge the hand-made ones.
constexpr double challenge_share = 0.65;
/// With this share left, the fittest get their final trainings.
constexpr double final_share = 0.45;

}  // namespace

std::optional<Candidate> SuccessiveHalving::promote(const Remaining& remaining) {
  if (auto candidate = whole_time_training(remaining)) return candidate;
  if (auto candidate = final_training(remaining)) return candidate;
  for (std::size_t above = rungs_.size() - 1; above > 0; --above) {
    Rung& rung = rungs_[above - 1];
    if (!rungs_[above].pays()) continue;
    const std::size_t deserving = rung.told / reduction;
    for (Training& training : rung.best | std::views::take(deserving)) {
      const bool has_time = caution * growth * training.seconds <= remaining.seconds;
      if (training.promoted || !has_time) continue;
      if (auto candidate = prolonged(training, growth)) return candidate;
    }
  }
  return std::nullopt;
}

/// A search should never do worse than its best hand-made genome would in all of the time. So one
/// slot trains that genome until the end, and later another the fittest that was bred, if it is
/// fitter.
std::optional<Candidate> SuccessiveHalving::whole_time_training(const Remaining& remaining) {
  if (!std::isfinite(remaining.seconds) || hand_made_pending_ > 0) return std::nullopt;
  std::vector<Training>& first_trainings = rungs_[0].best;
  auto chosen =
      std::ranges::find(first_trainings, Origin::hand_made,
                        [](const Training& one) -> auto& { return one.candidate.origin; });
  if (chosen == first_trainings.end()) return std::nullopt;
  if (chosen->promoted) {
    const bool is_beaten = chosen != first_trainings.begin();
    if (has_challenged_ || !is_beaten || remaining.share_of_time > challenge_share)
      return std::nullopt;
    has_challenged_ = true;
    chosen = first_trainings.begin();
  }
  // It may have to wait for a first training that is queued before it.
  const double factor = (remaining.seconds / chosen->seconds - 1) / whole_time_caution;
  return factor >= 2 ? prolonged_finally(*chosen, factor) : std::nullopt;
}

/// Towards the end, up to half of the slots train the fittest for most of the time that is left,
/// unless the longest trainings so far have gained nothing. The other slots search on.
std::optional<Candidate> SuccessiveHalving::final_training(const Remaining& remaining) {
  const bool last_evaluations = remaining.evaluations <= 2 && rungs_[0].told >= 3 * reduction;
  const bool has_slot = std::ssize(finalists_) < std::max(1, remaining.slots / 2);
  if (!last_evaluations && (remaining.share_of_time > final_share || !has_slot))
    return std::nullopt;

  Training* fittest = nullptr;
  for (Rung& rung : rungs_) {
    if (!rung.pays()) return std::nullopt;
    const auto waiting = std::ranges::find(rung.best, false, &Training::promoted);
    if (waiting != rung.best.end() && (fittest == nullptr || waiting->fitness > fittest->fitness))
      fittest = &*waiting;
  }
  if (fittest == nullptr) return std::nullopt;
  double factor = remaining.seconds / caution / fittest->seconds;
  if (last_evaluations) factor = std::min(factor, growth);
  return factor >= 2 ? prolonged_finally(*fittest, factor) : std::nullopt;
}

std::optional<Candidate> SuccessiveHalving::prolonged_finally(Training& training, double factor) {
  auto candidate = prolonged(training, factor);
  if (candidate) finalists_.insert(training.id);
  return candidate;
}

std::optional<Candidate> SuccessiveHalving::prolonged(Training& training, double factor) const {
  training.promoted = true;
  auto genome = problem_.prolong(training.candidate.genome.tree(), factor);
  if (!genome) return std::nullopt;
  Candidate candidate = training.candidate;
  candidate.genome = std::move(*genome);
  candidate.origin = Origin::longer;
  candidate.parents = {training.id};
  return candidate;
}

void SuccessiveHalving::tell(IndividualId id, const Candidate& candidate, const Outcome& outcome) {
  std::optional<Place> parent;
  if (candidate.origin == Origin::longer) {
    note_promoted(candidate);
    finalists_.erase(candidate.parents.at(0));
    parent = places_[candidate.parents[0]];
  }
  if (candidate.origin == Origin::hand_made && hand_made_pending_ > 0) --hand_made_pending_;
  if (!outcome.fitness) return;
  const std::size_t height = parent ? std::min(parent->rung + 1, rungs_.size() - 1) : 0;
  places_[id] = {.rung = height, .fitness = *outcome.fitness};
  Rung& rung = rungs_.at(height);
  ++rung.told;
  if (!parent || *outcome.fitness > parent->fitness) ++rung.gains;
  rung.best.insert(
      std::ranges::upper_bound(rung.best, *outcome.fitness, std::greater(), &Training::fitness),
      {.id = id, .fitness = *outcome.fitness, .seconds = outcome.seconds, .candidate = candidate});
  if (rung.best.size() > trainings_per_rung) rung.best.pop_back();
}

void SuccessiveHalving::note_promoted(const Candidate& longer) {
  for (Rung& rung : rungs_) {
    for (Training& training : rung.best) training.promoted |= training.id == longer.parents.at(0);
  }
}

std::set<IndividualId> SuccessiveHalving::promising() const {
  std::set<IndividualId> ids;
  for (const Rung& rung : rungs_) {
    for (const Training& training : rung.best) {
      if (!training.promoted) ids.insert(training.id);
    }
  }
  return ids;
}

double SuccessiveHalving::least_promising() const {
  const std::vector<Training>& first = rungs_[0].best;
  return first.size() < trainings_per_rung ? -DBL_MAX : first.back().fitness;
}

}  // namespace brood::producer
