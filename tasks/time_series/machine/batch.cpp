#include "tasks/time_series/machine/batch.hpp"

#include <algorithm>
#include <cmath>
#include <span>

namespace brood::series {

Batch batch_of(std::span<const Piece> pieces, std::int64_t begin, std::int64_t end) {
  const std::size_t inputs = pieces[0].recording->inputs.size() / pieces[0].recording->rows;
  const std::size_t outputs = pieces[0].recording->targets.size() / pieces[0].recording->rows;
  Batch batch{.starts = begin < 0, .rows = static_cast<int>(end - begin)};
  batch.inputs.resize(batch.rows * inputs);
  batch.targets.resize(batch.rows * outputs);
  batch.scored.resize(batch.rows * outputs);
  for (std::size_t sequence = 0; sequence < pieces.size(); ++sequence) {
    const auto& [recording, first, rows] = pieces[sequence];
    for (std::int64_t step = begin; step < std::min(end, rows); ++step) {
      const std::size_t from = std::max<std::int64_t>(first + step, 0);
      const std::size_t to = step - begin;
      for (std::size_t i = 0; i < inputs; ++i)
        batch.inputs[to * inputs + i][sequence] = recording->inputs[from * inputs + i];
      if (step < 0) continue;
      for (std::size_t i = 0; i < outputs; ++i) {
        const float target = recording->targets[from * outputs + i];
        if (std::isnan(target)) continue;
        batch.targets[to * outputs + i][sequence] = target;
        batch.scored[to * outputs + i][sequence] = 1;
        batch.scored_rows += 1 / static_cast<double>(outputs);
      }
    }
    if (!batch.starts || first > 0 || recording->warms_up) continue;
    if (!batch.keeps_warm_up) batch.keeps_warm_up.emplace().fill(1);
    (*batch.keeps_warm_up)[sequence] = 0;
  }
  return batch;
}

std::vector<Piece> pieces_of(std::span<const Recording> recordings, std::int64_t rows) {
  std::vector<Piece> pieces;
  for (const Recording& recording : recordings) {
    for (std::int64_t first = 0; first < recording.rows; first += pieces.back().rows)
      pieces.push_back({&recording, first, std::min(rows, recording.rows - first)});
  }
  return pieces;
}

void for_each_batch(std::vector<Piece> pieces, const std::function<void(Batch)>& visit) {
  std::ranges::stable_sort(pieces, std::greater(), &Piece::rows);
  for (std::span rest(pieces); !rest.empty();) {
    const auto some = rest.first(std::min(sequences, rest.size()));
    rest = rest.subspan(some.size());
    for (std::int64_t row = 0; row < some[0].rows; row += batch_rows)
      visit(batch_of(some, row == 0 ? -warm_up : row, std::min(row + batch_rows, some[0].rows)));
  }
}

}  // namespace brood::series
