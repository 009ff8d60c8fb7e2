#include "producer/search/contest.hpp"

#include "producer/algorithms/coevolution.hpp"

namespace brood::producer {
namespace {

/// Of all steps.
constexpr double validation_share = 0.1;
/// For an algorithm that has no generations.
constexpr std::size_t usual_heat_size = 16;
/// An algorithm that must keep to the same seeds would fit a few of them too closely.
constexpr int fixed_seeds_factor = 8;

double mean_of_returns(const std::vector<double>& returns) { return MeanReturn::of(returns).mean; }

std::size_t divided_up(std::size_t count, std::size_t parts) { return (count + parts - 1) / parts; }

}  // namespace

Contest::Contest(const SimulatedProblem& problem, const Definition& definition, Search& search)
    : problem_(problem),
      definition_(definition),
      search_(search),
      counts_(problem.episode_counts()) {
  if (!search.algorithm().takes_new_seeds()) counts_.candidate *= fixed_seeds_factor;
}

std::vector<Candidate> Contest::ask(const Tally& tally, const Remaining& remaining) {
  const double candidate_steps = std::max(1.0, counts_.candidate * state_.episode_steps);
  const double validation_steps = std::max(counts_.validation * state_.episode_steps,
                                           static_cast<double>(state_.champion.steps));
  const bool is_closed = state_.closed_for == tally.stop.to_json();
  // The steps that are out count, as do those of a last confirmation that is still to come.
  const double free_steps = static_cast<double>(tally.steps_left()) -
                            static_cast<double>(state_.candidates_out) * candidate_steps -
                            (state_.is_confirming ? validation_steps : 0) -
                            (is_closed ? 0 : validation_steps);
  const bool has_news = state_.leader.id != 0;
  const bool is_idle = state_.candidates_out == 0 && !state_.is_confirming;
  if (!is_closed && (remaining.evaluations == 1 || remaining.seconds <= 0 || free_steps <= 0)) {
    const bool may_wait = remaining.seconds > 0 || !has_news;
    if (state_.is_confirming || (may_wait && !is_idle)) return {};
    state_.closed_for = tally.stop.to_json();
    if (has_news || state_.champion.id == 0) return {confirmation(tally.last_id + 1)};
  }
  if (remaining.seconds <= 0 || tally.steps_left() <= 0 || tally.reached_target()) return {};
  // A confirmation comes between two heats, as ESP and SANE count on a generation's ids to run on.
  const double allowed_steps = validation_share * static_cast<double>(tally.steps.value_or(0));
  if (has_news && state_.asked_in_heat == 0 && !state_.is_confirming &&
      static_cast<double>(state_.confirming_steps) <= allowed_steps)
    return {confirmation(tally.last_id + 1)};

  const double count = std::min({static_cast<double>(task_size(remaining.slots)),
                                 static_cast<double>(remaining.evaluations - (is_closed ? 0 : 1)),
                                 std::ceil(free_steps / candidate_steps)});
  return ask_algorithm(static_cast<std::size_t>(std::max(count, is_idle ? 1.0 : 0.0)), tally,
                       remaining);
}

/// Under noise, the point that a strategy draws around is better than the luckiest that it drew.
Candidate Contest::confirmation(IndividualId id) {
  state_.is_confirming = true;
  Contender leader = std::exchange(state_.leader, {});
  Candidate candidate{.genome = std::move(leader.genome), .origin = Origin::confirming};
  if (std::optional<Genome> centre = search_.algorithm().centre()) {
    candidate.genome = std::move(*centre);
  } else if (leader.id != 0) {
    candidate.parents = {leader.id};
  } else {
    Random random = definition_.random_for(id, Draw::breeding);
    candidate.genome = problem_.random(random);
  }
  return candidate;
}

std::vector<Candidate> Contest::ask_algorithm(std::size_t count, const Tally& tally,
                                              const Remaining& remaining) {
  const Algorithm& algorithm = search_.algorithm();
  const auto* coevolution = dynamic_cast<const Coevolution*>(&algorithm);
  std::vector<Candidate> candidates;
  while (candidates.size() < count) {
    auto candidate = search_.ask(tally.last_id + 1 + std::ssize(candidates), remaining);
    if (!candidate) break;
    // A lesion is compared with a network of the heat before.
    if (state_.asked_in_heat == 0 && algorithm.takes_new_seeds() &&
        candidate->origin != Origin::lesion)
      ++state_.heat;
    // Episodes take so long that naming a team in place of sending it would save nothing.
    if (candidate->origin == Origin::assembled)
      candidate->genome = coevolution->pedigree()->team(candidate->ticket).to_genome();
    candidate->heat = state_.heat;
    candidates.push_back(std::move(*candidate));
    ++state_.candidates_out;
    state_.asked_in_heat = (state_.asked_in_heat + 1) % heat_size();
    if (state_.asked_in_heat == 0) break;
  }
  return candidates;
}

std::size_t Contest::heat_size() const {
  const std::size_t breadth = search_.algorithm().breadth();
  return breadth > 0 ? breadth : usual_heat_size;
}

/// An exchange costs as much for one episode as for many, so a task is as large as equal shares of
/// a heat allow.
std::size_t Contest::task_size(int slots) const {
  const std::size_t share = divided_up(heat_size(), std::max(1, slots));
  const std::size_t most = std::max(1, counts_.side_by_side / counts_.candidate);
  return divided_up(share, divided_up(share, most));
}

EpisodesPayload::Entry Contest::episodes_for(const Candidate& candidate) const {
  if (candidate.origin == Origin::confirming) {
    return {.genome = candidate.genome.tree(),
            .first_seed = first_validation_seed,
            .episodes = counts_.validation,
            .to_beat = state_.champion.returns,
            .records = true};
  }
  Random random = definition_.random_for(candidate.heat, Draw::evaluation);
  return {.genome = candidate.genome.tree(),
          .first_seed = first_training_seed + static_cast<int>(random.below(training_seeds)),
          .episodes = counts_.candidate};
}

bool Contest::tell(IndividualId id, const Candidate& candidate, const Episodes& episodes) {
  const bool is_confirmation = candidate.origin == Origin::confirming;
  if (is_confirmation) {
    state_.is_confirming = false;
    state_.confirming_steps += episodes.steps;
  } else {
    --state_.candidates_out;
  }
  const std::optional<double> fitness = episodes.outcome().fitness;
  if (!fitness) return false;
  const double length =
      static_cast<double>(episodes.steps) / static_cast<double>(episodes.returns.size());
  state_.episode_steps += (length - state_.episode_steps) * (state_.episode_steps > 0 ? 0.05 : 1);

  if (is_confirmation && std::ssize(episodes.returns) < counts_.validation) return false;
  // Of equals the later wins, as it has been bred on more seeds.
  Contender& holder = is_confirmation ? state_.champion : state_.leader;
  if (holder.id != 0 &&
      std::pair(candidate.heat, *fitness) < std::pair(holder.heat, mean_of_returns(holder.returns)))
    return false;
  holder = {.id = id,
            .genome = candidate.genome.tree(),
            .heat = candidate.heat,
            .returns = episodes.returns,
            .steps = episodes.steps};
  return is_confirmation;
}

bool Contest::awaits_confirmation(const Tally& tally) const {
  if (tally.reached_target() || tally.evaluations_left() <= 0) return false;
  return state_.is_confirming ||
         (state_.leader.id != 0 && state_.closed_for != tally.stop.to_json());
}

bool Contest::has_closing_work(const Tally& tally) const {
  return awaits_confirmation(tally) || state_.champion.id != tally.test.id;
}

std::optional<EpisodesPayload::Entry> Contest::test_due(const Tally& tally) const {
  if (awaits_confirmation(tally) || state_.champion.id == tally.test.id) return std::nullopt;
  return EpisodesPayload::Entry{
      .genome = state_.champion.genome, .first_seed = first_test_seed, .episodes = test_episodes};
}

}  // namespace brood::producer
