// The leading networks of a study, which train on in rounds, and how they share the slots with new
// candidates. While a leader's curve rises it gets most of the slots. A candidate that beats a
// leader takes its place.
#pragma once

#include "producer/search/training.hpp"

namespace brood::producer {

class Trainings {
 public:
  Trainings(const Roles& roles, StartWeights files, std::uint64_t seed)
      : roles_(roles), files_(std::move(files)), seed_(seed) {}
  Json save() const;
  void restore(const Json& state);
  std::set<std::string> needed_files() const;

  /// For a first training that has succeeded and left its weights.
  void consider(Contender contender);
  /// Merges the rounds that are over, and chooses the leaders. True if anything has changed.
  bool advance(const Remaining& remaining, Time now);

  // For a free slot, in this order:
  /// A validation of a leader, or a cheaper child of one.
  std::optional<Candidate> ask_of_leaders(const Remaining& remaining, Time now);
  /// `has_untried` says whether hand-made or inherited genomes still wait for their first training.
  std::optional<Candidate> ask_finalist(const Remaining& remaining, bool has_untried);
  /// True if the slot should go to a new candidate, which is then counted against the new ones'
  /// share.
  bool grant_new_candidate(const Remaining& remaining, Time now);
  std::optional<Round> ask_round(const Remaining& remaining, Time now);

  /// Takes the fitness that its quality has earned from a network that is over a limit.
  void tell_validation(IndividualId id, const Candidate& validation, Outcome& outcome);
  bool has_round(const std::string& key) const;
  /// `learned` is empty for a round that failed.
  void end_round(const std::string& key, std::optional<Learned> learned, Time now);
  /// For a task that was cancelled, or that the router has lost.
  void forget_round(const std::string& key, Time now);
  Leftovers take_leftovers();

  /// Whether any candidate has left its weights.
  bool is_in_use() const { return considered_ > 0; }
  bool empty() const { return leaders_.empty(); }
  int busy_slots(Time now) const;
  bool has_unsaved_work(Time now) const;
  /// By role, and then the fittest first.
  std::vector<LearningCurve> curves() const;
  /// Below this fitness, no candidate of the role will become a leader. Empty if none leads yet.
  std::optional<double> least_contending(const std::string& role) const;

 private:
  const ConvolutionalProblem& problem_of(const std::string& role) const;
  bool will_widen(const Contender& contender, const Remaining& remaining) const;
  /// Null if no contender of the role should lead yet.
  const Contender* next_leader(const std::string& role, const Remaining& remaining) const;
  bool choose_leaders(const std::string& role, const Remaining& remaining);
  void retire(std::vector<Training>::iterator leader);
  double share_of_new_candidates(const Remaining& remaining) const;

  const Roles& roles_;
  StartWeights files_;
  std::uint64_t seed_;
  std::vector<Training> leaders_;
  std::vector<Replicas> retired_;                 // Of former leaders, while they have tasks out.
  std::map<std::string, Contenders> contenders_;  // By role.
  std::int64_t considered_ = 0;
  /// The samples that new candidates may have, for those that the leaders have had.
  double credit_ = 0;
};

}  // namespace brood::producer
