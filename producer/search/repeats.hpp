// Knows what a study has asked for, so that nothing expensive is evaluated twice. An algorithm that
// asks for it again is told the known result, at once or when that comes.
#pragma once

#include <unordered_map>

#include "producer/algorithms/algorithm.hpp"

namespace brood::producer {

class Repeats {
 public:
  /// False if the same was asked for before.
  bool note_asked(IndividualId id, const Candidate& candidate);
  /// For one of the algorithm's that was asked for before.
  void answer(Candidate repeat, Algorithm& algorithm, Random& random);
  void note_result(IndividualId id, const Candidate& candidate, std::optional<double> fitness);
  /// Answers those whose results have come.
  void answer_waiting(Algorithm& algorithm, Random& random);

  std::size_t distinct() const { return known_.size(); }

  /// Only those that wait. The rest comes from the study's individuals.
  Json save() const { return waiting_; }
  void restore(const Json& state) { state.get_to(waiting_); }

 private:
  struct Known {
    IndividualId id = 0;
    bool has_ended = false;
    std::optional<double> fitness = {};
  };

  std::unordered_map<std::size_t, Known> known_;  // By a hash of the role and the genome.
  std::unordered_map<IndividualId, std::size_t> in_flight_;
  std::vector<Candidate> waiting_;
};

}  // namespace brood::producer
