// The trials that a study of a tunable problem makes itself, whatever its algorithm: the start,
// those that users give, and under noise the last few, which confirm the recommendation.
#pragma once

#include <deque>
#include <set>

#include "producer/algorithms/algorithm.hpp"
#include "producer/search/remaining.hpp"
#include "producer/tuning/trials.hpp"

namespace brood::producer {

class Tuner {
 public:
  static std::vector<OriginStory> origins();
  static bool has_made(const Candidate& candidate);

  /// It begins as for a new study.
  explicit Tuner(const TunableProblem& problem);
  Json save() const;
  void restore(const Json& state);

  /// Those to try will come next, and those that were run are given back. Both leave out what an
  /// earlier call was given, as the same command may be run again.
  std::vector<GivenTrial> take(std::vector<GivenTrial> given);

  /// Empty if it is the algorithm's turn.
  std::optional<Candidate> ask(const Remaining& remaining, Random& random);
  void observe(IndividualId id, const Genome& genome, const Outcome& outcome);
  /// One for which `is_new` holds. Empty if there is none left.
  std::optional<Candidate> any_new(const std::function<bool(const Candidate&)>& is_new,
                                   Random& random) const;

  const TunableProblem& problem() const { return problem_; }

 private:
  bool may_confirm_another(const Remaining& remaining) const;

  const TunableProblem& problem_;
  Trials trials_;  // Only under noise.
  std::deque<Candidate> to_try_;
  std::multiset<std::string> taken_;   // Digests of the given trials.
  Genome confirming_;                  // Null until the last trials.
  std::size_t confirming_trials_ = 0;  // Asked for since the algorithm last had its turn.
};

}  // namespace brood::producer
