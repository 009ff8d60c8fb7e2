// EXAMM's mutations and crossover (Ororbia, ElSaid and Desell, 2019), with the innovation numbers
// of Karns and Desell, 2021.
#pragma once

#include "common/random.hpp"
#include "tasks/time_series/graphs/graph.hpp"

namespace brood::series {

/// The paper gives each worker a congruence class. brood's workers come, go and repeat tasks, so
/// each child has one instead, and whoever breeds it draws from that. Class 0 is the first graph's.
class Innovations {
 public:
  static constexpr Innovation classes = 1'000'000'000;

  explicit Innovations(Innovation residue);
  Innovation next() { return last_ += classes; }

 private:
  Innovation last_;
};

enum class Mutation {
  clone,
  add_edge,
  enable_edge,
  disable_edge,
  split_edge,
  add_recurrent_edge,
  add_node,
  enable_node,
  disable_node,
  split_node,
  merge_node,
};
constexpr int mutation_count = 11;

/// Every input wired to every output.
Graph first_graph(int inputs, int outputs, Random& random);

/// False if the graph has no place for it; then it is unchanged.
bool mutate(Graph& graph, Mutation mutation, const std::vector<Cell>& cells,
            Innovations& innovations, Random& random);
Graph cross(Graph fitter, const Graph& other, Random& random);
/// Drops what is disabled or leads to no output. The graph computes the same.
void prune(Graph& graph);

}  // namespace brood::series
