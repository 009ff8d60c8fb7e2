#include "producer/search/contenders.hpp"

#include <ranges>

namespace brood::producer {
namespace {

/// Of the time that is left.
constexpr double share_for_a_finalist = 0.04;

/// Hand-made, or from an earlier study.
bool is_given(const Contender& contender) {
  const Origin origin = contender.candidate.origin;
  return origin == Origin::hand_made || origin == Origin::inherited;
}

}  // namespace

Contender Contender::of(IndividualId id, const Candidate& candidate, const Outcome& outcome) {
  // Outcomes before version 0.5 count no samples.
  const std::int64_t own = std::max<std::int64_t>(
      1, outcome.samples.value_or(std::llround(
             outcome.seconds * number_among(outcome.metrics, "samples_per_second").value_or(0))));
  const Json losses = outcome.curves.is_object() ? outcome.curves.at("loss") : Json();
  const double fitness = outcome.fitness.value_or(0);
  return {
      .candidate = candidate,
      .point = {.id = id,
                .samples = std::llround(
                    number_among(outcome.metrics, "samples").value_or(static_cast<double>(own))),
                .fitness = fitness,
                .quality = outcome.tradeoff ? outcome.tradeoff->quality : fitness,
                .loss =
                    losses.empty() || losses.back().is_null() ? 0 : losses.back().get<double>()},
      .model = outcome.weights,
      .own_samples = own,
      .seconds = outcome.seconds};
}

/// Most bred genomes are worse than the given one, but one of several is often luckier. The margin
/// is about the noise between two trainings, which is largest where the quality is a half.
double Contender::standing() const {
  const bool is_bred_finalist = candidate.origin == Origin::confirming && !candidate.start;
  const double margin = 0.1 * std::max(0.0, point.quality * (1 - point.quality));
  return point.fitness - (is_bred_finalist ? margin : 0);
}

/// The best given genome stays, as bred ones must beat it among the finalists.
void Contenders::add(Contender contender) {
  const auto place =
      std::ranges::upper_bound(ranked_, contender.standing(), std::greater(), &Contender::standing);
  ranked_.insert(place, std::move(contender));
  if (std::ssize(ranked_) <= most) return;
  const Contender* best_given = std::to_address(std::ranges::find_if(ranked_, is_given));
  for (const Contender& one : std::views::reverse(ranked_)) {
    if (&one != best_given && !one.is_confirmed()) return remove(one.point.id);
  }
}

const Contender* Contenders::fittest(bool must_be_confirmed) const {
  const auto found =
      must_be_confirmed ? std::ranges::find_if(ranked_, &Contender::is_confirmed) : ranked_.begin();
  return found == ranked_.end() ? nullptr : &*found;
}

void Contenders::remove(IndividualId id) {
  std::erase_if(ranked_, [&](const Contender& one) { return one.point.id == id; });
}

std::optional<Candidate> Contenders::ask_finalist(const TrainedProblem& problem,
                                                  const Remaining& remaining) {
  const int wanted = std::clamp(remaining.slots, 2, most);
  auto chosen = std::ranges::find_if_not(ranked_, &Contender::is_confirmed);
  if (finalists_ >= wanted || chosen == ranked_.end()) return std::nullopt;
  if (const auto given = std::ranges::find_if(ranked_, is_given);
      finalists_ + 1 == wanted && !has_given_finalist_ && given != ranked_.end())
    chosen = given;
  if (finalists_++ == 0) {
    const double seconds = std::isfinite(remaining.seconds) ? remaining.seconds : 0;
    finalists_length_ =
        std::clamp(share_for_a_finalist * seconds / std::max(chosen->seconds, 0.01), 2.0, 8.0);
  }
  has_given_finalist_ |= is_given(*chosen);

  Candidate finalist = chosen->candidate;
  const Genome& genome = chosen->candidate.genome.tree();
  // A given genome has no ancestors in this study, so it may go on from its first training.
  const bool goes_on = is_given(*chosen);
  finalist.genome = problem.prolong(genome, finalists_length_ - (goes_on ? 1 : 0)).value_or(genome);
  finalist.start = goes_on ? std::optional(chosen->model) : std::nullopt;
  finalist.origin = Origin::confirming;
  finalist.parents = {chosen->point.id};
  ranked_.erase(chosen);
  return finalist;
}

}  // namespace brood::producer
