// A graph as a flat list of steps over a row of slots, without the parts that reach no output.
#pragma once

#include "tasks/time_series/graphs/graph.hpp"

namespace brood::series {

/// So many sequences run side by side.
constexpr std::size_t sequences = 32;
/// A number for each of them.
struct alignas(64) Block : std::array<float, sequences> {};

struct Program {
  struct Link {
    int slot;
    int delay;
    int weight;
  };
  struct Step {
    /// A hidden cell keeps the sum over its links beside its value, and an LSTM its memory too.
    int sum() const { return is_hidden(cell) ? slot + 1 : slot; }
    int memory() const { return slot + 2; }

    Cell cell;
    int slot;
    int state;  // The slot whose last value the cell reads.
    int first_weight;
    std::vector<Link> links = {};
  };

  /// A slot and a delay.
  using Moment = std::pair<int, int>;

  explicit Program(const Graph& graph);

  /// Those that its steps use.
  int weight_count() const;

  int inputs = 0;  // They have the first slots, and the outputs the next.
  int outputs = 0;
  int slots = 0;
  std::vector<Step> steps;
  /// What one row leaves for the next. It is never empty, so every exported graph is called alike.
  std::vector<Moment> state;
  std::vector<float> weights;  // As the graph lists them.
};

}  // namespace brood::series
