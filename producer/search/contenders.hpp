// The candidates of one role that may become a leader.
//
// First trainings are a poor guide: the best is partly the luckiest, and a child has had its
// ancestors' samples too. So before a leader takes all slots for long, a few finalists are
// confirmed: all train to the same length, and bred ones start afresh.
#pragma once

#include "producer/search/remaining.hpp"
#include "tasks/contract/families/convolutional.hpp"

namespace brood::producer {

/// A candidate whose first training has left weights to train on from.
struct Contender {
  static Contender of(IndividualId id, const Candidate& candidate, const Outcome& outcome);

  /// A study from before rounds has longer trainings in place of finalists.
  bool is_confirmed() const {
    return candidate.origin == Origin::confirming || candidate.origin == Origin::longer;
  }

  /// What it is ranked by: its fitness, less a margin if it is a bred finalist.
  double standing() const;

  Candidate candidate;
  LearningCurve::Point point;
  std::string model;             // The hash of its weights.
  std::int64_t own_samples = 0;  // Without those of its ancestors.
  double seconds = 0;
  NLOHMANN_DEFINE_TYPE_INTRUSIVE(Contender, candidate, point, model, own_samples, seconds)
};

class Contenders {
 public:
  static constexpr int most = 4;

  void add(Contender contender);
  /// By their standing, the best first.
  const std::vector<Contender>& all() const { return ranked_; }
  /// Null if there is none.
  const Contender* fittest(bool must_be_confirmed) const;
  void remove(IndividualId id);

  /// Empty once there have been finalists enough.
  std::optional<Candidate> ask_finalist(const TrainedProblem& problem, const Remaining& remaining);

 private:
  std::vector<Contender> ranked_;
  int finalists_ = 0;
  bool has_given_finalist_ = false;  // One that was not bred.
  double finalists_length_ = 0;      // In first trainings.
  NLOHMANN_DEFINE_TYPE_INTRUSIVE(Contenders, ranked_, finalists_, has_given_finalist_,
                                 finalists_length_)
};

}  // namespace brood::producer
