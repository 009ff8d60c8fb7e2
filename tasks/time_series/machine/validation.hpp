// Scores a graph on the validation files as it will be used: through each from its start to its
// end.
#pragma once

#include "tasks/time_series/machine/machine.hpp"

namespace brood::series {

/// To fill the machine's sequences, files are cut into pieces that run side by side. Each then runs
/// again from where the one before it ended, until it has forgotten how it began. That mostly takes
/// a few rows; a state that drifts takes a pass for each piece.
class Validation {
 public:
  /// Without `Recordings::scores_whole`, the first pass is all.
  explicit Validation(const Recordings& recordings);

  /// The sum of the squared errors.
  double squares(Machine& machine) const;
  double rows() const { return rows_; }

 private:
  /// The pieces of some recordings, one for each sequence.
  struct Group {
    explicit Group(std::span<const Piece> pieces, bool scores_whole);
    double squares(Machine& machine) const;

    Batch warming;
    std::vector<Batch> batches;
    std::vector<std::size_t> followers;  // The sequences that go on from the one before them.
  };

  std::vector<Group> groups_;
  double rows_ = 0;
};

}  // namespace brood::series
