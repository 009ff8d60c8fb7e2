#include "producer/search/successive_halving.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <span>

namespace brood::producer {
namespace {

constexpr std::size_t trainings_per_rung = 100;
/// A training that ends after the study is lost, so its time is reckoned this much longer.
constexpr double caution = 1.3;
/// With this share left, the fittest get their final trainings.
constexpr double final_share = 0.45;

}  // namespace

std::optional<Candidate> SuccessiveHalving::promote(const Remaining& remaining) {
  if (auto candidate = final_training(remaining)) return candidate;
  for (std::size_t above = rungs_.size() - 1; above > 0; --above) {
    Rung& rung = rungs_[above - 1];
    if (!rungs_[above].pays()) continue;
    const std::size_t deserving = rung.told / reduction;
    for (Entry& training : rung.best | std::views::take(deserving)) {
      const bool has_time = caution * growth * training.seconds <= remaining.seconds;
      if (training.promoted || !has_time) continue;
      if (auto candidate = prolonged(training, growth)) return candidate;
    }
  }
  return std::nullopt;
}

/// Towards the end, up to half of the slots train the fittest for most of the time that is left,
/// unless the longest trainings so far have gained nothing. The other slots search on.
std::optional<Candidate> SuccessiveHalving::final_training(const Remaining& remaining) {
  const bool last_evaluations = remaining.evaluations <= 2 && rungs_[0].told >= 3 * reduction;
  const bool has_slot = std::ssize(finalists_) < std::max(1, remaining.slots / 2);
  if (!last_evaluations && (remaining.share_of_time > final_share || !has_slot))
    return std::nullopt;

  Entry* fittest = nullptr;
  for (Rung& rung : rungs_) {
    if (!rung.pays()) return std::nullopt;
    const auto waiting = std::ranges::find(rung.best, false, &Entry::promoted);
    if (waiting != rung.best.end() && (fittest == nullptr || waiting->fitness > fittest->fitness))
      fittest = &*waiting;
  }
  if (fittest == nullptr) return std::nullopt;
  double factor = remaining.seconds / caution / fittest->seconds;
  if (last_evaluations) factor = std::min(factor, growth);
  auto candidate = factor >= 2 ? prolonged(*fittest, factor) : std::nullopt;
  if (candidate) finalists_.insert(fittest->id);
  return candidate;
}

std::optional<Candidate> SuccessiveHalving::prolonged(Entry& training, double factor) const {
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
  if (!outcome.fitness) return;
  const std::size_t height = parent ? std::min(parent->rung + 1, rungs_.size() - 1) : 0;
  places_[id] = {.rung = height, .fitness = *outcome.fitness};
  Rung& rung = rungs_.at(height);
  ++rung.told;
  if (!parent || *outcome.fitness > parent->fitness) ++rung.gains;
  rung.best.insert(
      std::ranges::upper_bound(rung.best, *outcome.fitness, std::greater(), &Entry::fitness),
      {.id = id, .fitness = *outcome.fitness, .seconds = outcome.seconds, .candidate = candidate});
  if (rung.best.size() > trainings_per_rung) rung.best.pop_back();
}

void SuccessiveHalving::note_promoted(const Candidate& longer) {
  for (Rung& rung : rungs_) {
    for (Entry& training : rung.best) training.promoted |= training.id == longer.parents.at(0);
  }
}

}  // namespace brood::producer
