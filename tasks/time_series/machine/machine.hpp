// Runs a program forwards and backwards through time, on many sequences at once.
#pragma once

#include "tasks/time_series/machine/batch.hpp"

namespace brood::series {

class Machine {
 public:
  /// It sees later changes to the program's weights.
  explicit Machine(const Program& program);

  /// Gives the sum of the squared errors in the batch's scored rows.
  double forward(const Batch& batch);
  const Block& output(int row, int index) const {
    return values_[start_of(row) + program_.inputs + index];
  }
  /// What the last batch leaves for the next, apart from its inputs.
  using State = std::vector<Block>;
  State state() const;
  void set_state(const State& state);
  /// Of the mean squared error, after `forward` on a batch that starts its sequences.
  std::vector<float> gradient(const Batch& batch);

 private:
  /// Tapes begin with the rows that the longest delay reaches back to.
  std::size_t start_of(int row) const {
    return static_cast<std::size_t>(row + max_delay) * program_.slots;
  }

  const Program& program_;
  std::vector<Block> values_;  // [row][slot]
  std::vector<Block> gradients_;
  int last_rows_ = 0;
};

}  // namespace brood::series
