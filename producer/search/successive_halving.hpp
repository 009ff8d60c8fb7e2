// Asynchronous successive halving: every new network gets a short training, and the best of each
// rung are trained for longer, for as long as that pays. Each training starts afresh, so this
// serves the networks that leave no weights to train on from in rounds.
#pragma once

#include <array>
#include <cmath>
#include <map>
#include <set>

#include "producer/search/remaining.hpp"
#include "tasks/contract/families/convolutional.hpp"
#include "tasks/contract/outcome.hpp"

namespace brood::producer {

class SuccessiveHalving {
 public:
  /// Each rung trains this many times as long as the one below, and takes one in `reduction` from
  /// it.
  static constexpr double growth = 4;
  static constexpr std::size_t reduction = 8;

  explicit SuccessiveHalving(const TrainedProblem& problem) : problem_(problem) {}

  /// Empty if a new network is the better use of a slot.
  std::optional<Candidate> promote(const Remaining& remaining);
  /// For every candidate that comes back, and on a resume for those that came before.
  void tell(IndividualId id, const Candidate& candidate, const Outcome& outcome);
  /// On a resume, for a longer training that is still out.
  void note_promoted(const Candidate& longer);

 private:
  struct Entry {
    IndividualId id;
    double fitness;
    double seconds;
    Candidate candidate;
    bool promoted = false;
  };
  struct Rung {
    /// Whether trainings of this length beat those that they come from. Those were chosen partly
    /// for their luck, so it takes only one in five.
    bool pays() const { return told < 6 || 5 * gains >= told; }

    std::size_t told = 0;
    std::size_t gains = 0;
    std::vector<Entry> best;  // The fittest first.
  };

  std::optional<Candidate> final_training(const Remaining& remaining);
  std::optional<Candidate> prolonged(Entry& training, double factor) const;

  const TrainedProblem& problem_;
  std::array<Rung, 6> rungs_;
  struct Place {
    std::size_t rung = 0;
    double fitness = 0;
  };
  std::map<IndividualId, Place> places_;  // Of all that have succeeded.
  std::set<IndividualId> finalists_;      // Whose final trainings are out.
};

}  // namespace brood::producer
