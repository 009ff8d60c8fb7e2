// The layers of a model that hold missing readings, keep the past, and work out the derived inputs.
// They compute what `Past` does.
#pragma once

#include "tasks/time_series/data/recordings.hpp"
#include "tasks/time_series/model/symbol.hpp"

namespace brood::series {

struct PastLayers {
  /// How much of the model's state they take.
  static std::size_t state_size(const Columns& columns);
  /// `scaled` is the row, in which a missing reading is a NaN. Their own state begins at `first`.
  static PastLayers add(const Columns& columns, const Symbol& scaled, const Symbol& state,
                        std::size_t first);

  Symbol held;     // The row, with no NaN.
  Symbol missing;  // For each of its values, 1 if it is held and else 0.
  Symbol derived;
  Symbol is_usable;      // One number, which is above 0 unless this row is in a gap.
  Symbol follows_a_gap;  // One number, which is above 0 if the row before was in one.
  std::vector<nn::Element> next_state;
};

}  // namespace brood::series
