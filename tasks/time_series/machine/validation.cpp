#include "tasks/time_series/machine/validation.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace brood::series {
namespace {

/// False also where either is not finite.
bool is_close(const Machine::State& first, const Machine::State& second) {
  return std::ranges::equal(first, second, [](const Block& one, const Block& other) {
    return std::ranges::equal(one, other,
                              [](float a, float b) { return std::abs(a - b) <= 1e-4F; });
  });
}

}  // namespace

Validation::Validation(const Recordings& recordings) {
  std::vector<const Recording*> longest_first;
  std::int64_t rows = 0;
  for (const Recording& recording : recordings.scored) {
    longest_first.push_back(&recording);
    rows += recording.rows;
  }
  std::ranges::stable_sort(longest_first, std::greater(), &Recording::rows);
  // Pieces are as long as they can be and still fill the sequences.
  const auto count =
      static_cast<std::int64_t>(sequences - std::min(longest_first.size(), sequences / 2));
  const auto piece_rows = std::max<std::int64_t>(batch_rows, (rows + count - 1) / count);
  std::vector<Piece> pieces;
  for (const Recording* recording : longest_first) {
    const std::vector<Piece> own = pieces_of({recording, 1}, piece_rows);
    if (pieces.size() + own.size() > sequences)
      groups_.emplace_back(std::exchange(pieces, {}), recordings.scores_whole);
    pieces.insert(pieces.end(), own.begin(), own.end());
  }
  if (!pieces.empty()) groups_.emplace_back(pieces, recordings.scores_whole);
  for (const Group& group : groups_) {
    for (const Batch& batch : group.batches) rows_ += batch.scored_rows;
  }
}

double Validation::squares(Machine& machine) const {
  double sum = 0;
  for (const Group& group : groups_) sum += group.squares(machine);
  return sum;
}

Validation::Group::Group(std::span<const Piece> pieces, bool scores_whole)
    : warming(batch_of(pieces, -warm_up, 0)) {
  for (std::int64_t row = 0; row < pieces[0].rows; row += batch_rows)
    batches.push_back(batch_of(pieces, row, std::min(row + batch_rows, pieces[0].rows)));
  for (std::size_t sequence = 0; scores_whole && sequence < pieces.size(); ++sequence) {
    if (pieces[sequence].first > 0) followers.push_back(sequence);
  }
}

double Validation::Group::squares(Machine& machine) const {
  std::vector<Machine::State> states(batches.size());  // After each batch.
  std::vector<double> sums(batches.size());
  // Each pass makes at least one more follower exact.
  bool has_settled = false;
  for (std::size_t pass = 0; pass <= followers.size() && !has_settled; ++pass) {
    machine.forward(warming);
    if (pass > 0) {
      Machine::State start = machine.state();
      for (std::size_t moment = 0; moment < start.size(); ++moment) {
        for (const std::size_t sequence : followers)
          start[moment][sequence] = states.back()[moment][sequence - 1];
      }
      machine.set_state(start);
    }
    for (std::size_t i = 0; i < batches.size() && !has_settled; ++i) {
      sums[i] = machine.forward(batches[i]);
      if (!std::isfinite(sums[i])) return HUGE_VAL;
      const Machine::State before = std::exchange(states[i], machine.state());
      has_settled = pass > 0 && is_close(before, states[i]);
    }
  }
  return std::reduce(sums.begin(), sums.end());
}

}  // namespace brood::series
