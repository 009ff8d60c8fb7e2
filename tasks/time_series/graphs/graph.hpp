// EXAMM's genome: a recurrent network as nodes and edges that carry innovation numbers.
#pragma once

#include <vector>

#include "common/json.hpp"
#include "tasks/time_series/graphs/cells.hpp"

namespace brood::series {

/// Names a part in every genome that inherits it.
using Innovation = std::int64_t;

constexpr int output_depth = 10'000;
constexpr int max_delay = 10;

struct Node {
  Innovation id = 0;
  Cell cell = Cell::input;
  int depth = 0;  // 0 for an input.
  bool enabled = true;
  std::array<float, max_cell_weights> weights{};
};

struct Edge {
  bool joins_as(const Edge& other) const {
    return from == other.from && to == other.to && delay == other.delay;
  }

  Innovation id = 0;
  Innovation from = 0;
  Innovation to = 0;
  int delay = 0;  // In steps. Without one, an edge leads to a deeper node.
  bool enabled = true;
  float weight = 0;
};

struct Graph {
  /// Throws `Misuse` unless it is a sound graph.
  static Graph from(const Json& genome);
  static std::size_t parts_in(std::string_view genome_text);
  Json to_json() const;
  std::string to_text() const;

  /// The position of a node, or `nodes.size()` if there is none of that number.
  std::size_t place_of(Innovation id) const;
  const Node& node(Innovation id) const { return nodes.at(place_of(id)); }
  void insert(const Node& node);
  /// Whether both its ends are there, in an order that makes no cycle.
  bool fits(const Edge& edge) const;
  /// For each node, whether it is enabled and has a way to an output.
  std::vector<bool> live_nodes() const;
  std::size_t parts() const { return nodes.size() + edges.size(); }

  /// Those of the nodes, and then those of the edges.
  std::vector<float> weights() const;
  void set_weights(const std::vector<float>& weights);

  std::vector<Node> nodes;  // By depth and number: the inputs first, and the outputs last.
  std::vector<Edge> edges;
};

}  // namespace brood::series
