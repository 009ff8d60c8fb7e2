// Carries out orders for graphs within a study's limits, on the producer or on a worker.
#pragma once

#include "tasks/time_series/data/recordings.hpp"
#include "tasks/time_series/graphs/breeding.hpp"

namespace brood::series {

std::vector<std::string> hidden_cell_names();

class Breeder {
 public:
  Breeder(const Json& settings, const Columns& columns);

  /// Takes an `Order` as JSON.
  Graph breed(const Json& order, Random& random) const;
  /// The graph that passes each output's best baseline on. Empty for a study before version 0.5.
  const std::optional<Graph>& start() const { return start_; }
  bool is_start(const Graph& graph) const;
  /// For such an older study: the graph that computes a linear fit with those weights, as
  /// [output][rows back][input], unless it would be too large.
  std::optional<Graph> graph_of_fit(std::span<const double> weights) const;

 private:
  int inputs_;
  int outputs_;
  std::vector<Cell> cells_;
  std::size_t max_parts_;
  std::optional<Graph> start_;
};

}  // namespace brood::series
