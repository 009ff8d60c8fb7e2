// The search of a `SimulatedProblem`, in which a return depends on luck. The algorithm's candidates
// come in heats, which share their seeds. Now and then a contender races the champion on the
// validation seeds, and only a champion counts as the study's best. The last champion is tested.
#pragma once

#include "producer/search/search.hpp"
#include "tasks/contract/episodes_task.hpp"
#include "tasks/contract/families/simulated.hpp"

namespace brood::producer {

class Contest {
 public:
  static OriginStory origin() {
    return {Origin::confirming, "A contender on the validation seeds"};
  }

  Contest(const SimulatedProblem& problem, const Definition& definition, Search& search);
  Json save() const { return state_; }
  void restore(const Json& state) { state.get_to(state_); }

  /// The candidates of one task, whose ids follow the tally's last. None for "not yet".
  std::vector<Candidate> ask(const Tally& tally, const Remaining& remaining);
  EpisodesPayload::Entry episodes_for(const Candidate& candidate) const;
  /// Comes before the search is told. True if the candidate is now the champion.
  bool tell(IndividualId id, const Candidate& candidate, const Episodes& episodes);

  /// Whether a study that has met a stop condition has yet to confirm or to test a champion.
  bool has_closing_work(const Tally& tally) const;
  /// For such a study. Empty until the test is all that is left.
  std::optional<EpisodesPayload::Entry> test_due(const Tally& tally) const;

 private:
  struct Contender {
    IndividualId id = 0;  // 0 if there is none.
    Genome genome = nullptr;
    std::int64_t heat = 0;
    std::vector<double> returns = {};
    std::int64_t steps = 0;
    NLOHMANN_DEFINE_TYPE_INTRUSIVE(Contender, id, genome, heat, returns, steps)
  };
  struct State {
    std::int64_t heat = 0;
    std::size_t asked_in_heat = 0;  // 0 between two heats.
    std::int64_t candidates_out = 0;
    Contender leader = {};  // The fittest of the latest heat, since the last confirmation began.
    Contender champion = {};
    bool is_confirming = false;
    std::int64_t confirming_steps = 0;
    double episode_steps = 0;   // A running mean.
    Json closed_for = nullptr;  // The stop conditions whose last confirmation has begun.
    NLOHMANN_DEFINE_TYPE_INTRUSIVE(State, heat, asked_in_heat, candidates_out, leader, champion,
                                   is_confirming, confirming_steps, episode_steps, closed_for)
  };

  bool awaits_confirmation(const Tally& tally) const;
  Candidate confirmation(IndividualId id);
  std::vector<Candidate> ask_algorithm(std::size_t count, const Tally& tally,
                                       const Remaining& remaining);
  std::size_t heat_size() const;
  std::size_t task_size(int slots) const;

  const SimulatedProblem& problem_;
  const Definition& definition_;
  Search& search_;
  SimulatedProblem::EpisodeCounts counts_;
  State state_;
};

}  // namespace brood::producer
