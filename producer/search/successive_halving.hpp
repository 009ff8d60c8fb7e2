// Asynchronous successive halving: every new network gets a short training, and the best of each
// rung are trained for longer, for as long as that pays. Each training is whole, so any of them can
// be the result.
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

  /// `hand_made` counts the problem's first genomes.
  explicit SuccessiveHalving(const TrainedProblem& problem, std::size_t hand_made = 0)
      : problem_(problem), hand_made_pending_(hand_made) {}

  /// Empty if a new network is the better use of a slot.
  std::optional<Candidate> promote(const Remaining& remaining);
  /// For every candidate that comes back, and on a resume for those that came before.
  void tell(IndividualId id, const Candidate& candidate, const Outcome& outcome);
  /// On a resume, for a longer training that is still out.
  void note_promoted(const Candidate& longer);

  /// Those that may yet be promoted, and the fitness above which a newcomer may be.
  std::set<IndividualId> promising() const;
  double least_promising() const;

 private:
  struct Training {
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
    std::vector<Training> best;  // The fittest first.
  };

  std::optional<Candidate> whole_time_training(const Remaining& remaining);
  std::optional<Candidate> final_training(const Remaining& remaining);
  std::optional<Candidate> prolonged(Training& training, double factor) const;
  std::optional<Candidate> prolonged_finally(Training& training, double factor);

  const TrainedProblem& problem_;
  std::size_t hand_made_pending_;
  bool has_challenged_ = false;
  std::array<Rung, 6> rungs_;
  struct Place {
    std::size_t rung = 0;
    double fitness = 0;
  };
  std::map<IndividualId, Place> places_;  // Of all that have succeeded.
  std::set<IndividualId> finalists_;      // Whose final trainings are out.
};

}  // namespace brood::producer
