// Time series cut into sequences, and laid side by side for the machine.
#pragma once

#include <functional>
#include <optional>

#include "tasks/time_series/data/recordings.hpp"
#include "tasks/time_series/machine/program.hpp"

namespace brood::series {

/// The rows that a sequence runs through before any is scored, to fill its state. Before a file's
/// first row, that row is repeated.
constexpr int warm_up = max_delay;
constexpr int batch_rows = 50;

/// Rows of one recording.
struct Piece {
  const Recording* recording;
  std::int64_t first;
  std::int64_t rows;
};

/// At most `batch_rows` rows of each sequence, with its warm-up before them if it starts here.
struct Batch {
  bool starts = true;  // Or else it goes on from the batch before.
  int rows = 0;
  std::vector<Block> inputs = {};   // [row][input]
  std::vector<Block> targets = {};  // [row][output]
  std::vector<Block> scored = {};   // [row][output]: 1 or 0.
  double scored_rows = 0;           // A row with only some of its targets counts in part.
  /// For each sequence, 0 if the cells must forget the warm-up and 1 if not. Empty if none must.
  std::optional<Block> keeps_warm_up = {};
};

/// `begin` and `end` count from the start of each piece, and the rows before that are unscored.
Batch batch_of(std::span<const Piece> pieces, std::int64_t begin, std::int64_t end);
/// Cuts them into pieces of at most `rows` rows.
std::vector<Piece> pieces_of(std::span<const Recording> recordings, std::int64_t rows);
/// Lays the pieces out in their order, save that longer ones come first.
void for_each_batch(std::vector<Piece> pieces, const std::function<void(Batch)>& visit);

}  // namespace brood::series
