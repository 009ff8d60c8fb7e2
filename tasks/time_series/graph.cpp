#include "tasks/time_series/graph.hpp"

#include <algorithm>

#include "tasks/packing.hpp"

namespace brood::series {
namespace {

Node node_from(const Json& row) {
  const auto* kind =
      std::ranges::find(cell_kinds, row.at(1).get_ref<const std::string&>(), &CellKind::name);
  if (kind == cell_kinds.end()) throw Misuse("there is no cell {:.40}", to_text(row[1]));
  const Node node{.id = row.at(0),
                  .cell = static_cast<Cell>(kind - cell_kinds.begin()),
                  .depth = row.at(2),
                  .enabled = row.at(3)};
  const bool is_placed =
      is_hidden(node.cell)
          ? node.depth > 0 && node.depth < output_depth
          : node.enabled && node.depth == (node.cell == Cell::input ? 0 : output_depth);
  if (!is_placed) throw Misuse("node {} cannot be as it is: {:.80}", node.id, to_text(row));
  return node;
}

}  // namespace

Graph Graph::from(const Json& genome) try {
  Graph graph;
  for (const Json& row : genome.at("nodes")) graph.insert(node_from(row));
  for (const Json& row : genome.at("edges")) {
    const Edge edge{.id = row.at(0),
                    .from = row.at(1),
                    .to = row.at(2),
                    .delay = row.at(3),
                    .enabled = row.at(4)};
    if (!graph.fits(edge)) throw Misuse("edge {} does not fit between its nodes", edge.id);
    graph.edges.push_back(edge);
  }
  if (graph.nodes.empty() || graph.nodes.back().cell != Cell::output)
    throw Misuse("the graph has no output");
  graph.set_weights(unpack_numbers<float>(genome.at("weights")));
  return graph;
} catch (const Json::exception& error) {
  throw Misuse("the genome is no graph of nodes, edges and weights: {}", error.what());
}

Json Graph::to_json() const {
  Json::array_t node_rows;
  Json::array_t edge_rows;
  for (const Node& node : nodes)
    node_rows.emplace_back(
        Json::array_t{node.id, kind_of(node.cell).name, node.depth, node.enabled});
  for (const Edge& edge : edges)
    edge_rows.emplace_back(Json::array_t{edge.id, edge.from, edge.to, edge.delay, edge.enabled});
  Json genome;
  genome["nodes"] = std::move(node_rows);
  genome["edges"] = std::move(edge_rows);
  genome["weights"] = pack_numbers<float>(weights());
  return genome;
}

std::size_t Graph::place_of(Innovation id) const {
  return std::ranges::find(nodes, id, &Node::id) - nodes.begin();
}

void Graph::insert(const Node& node) {
  const auto order = [](const Node& one) { return std::pair(one.depth, one.id); };
  nodes.insert(std::ranges::upper_bound(nodes, order(node), {}, order), node);
}

bool Graph::fits(const Edge& edge) const {
  const std::size_t from = place_of(edge.from);
  const std::size_t to = place_of(edge.to);
  if (std::max(from, to) == nodes.size() || nodes[to].cell == Cell::input) return false;
  return edge.delay == 0 ? nodes[from].depth < nodes[to].depth
                         : edge.delay > 0 && edge.delay <= max_delay;
}

std::vector<bool> Graph::live_nodes() const {
  std::vector<bool> live(nodes.size());
  std::vector<Innovation> waiting;
  const auto reach = [&](std::size_t place) {
    if (live[place] || !nodes[place].enabled) return;
    live[place] = true;
    if (nodes[place].cell != Cell::input) waiting.push_back(nodes[place].id);
  };
  for (std::size_t place = 0; place < nodes.size(); ++place) {
    if (nodes[place].cell == Cell::output) reach(place);
  }
  while (!waiting.empty()) {
    const Innovation id = waiting.back();
    waiting.pop_back();
    for (const Edge& edge : edges) {
      if (edge.enabled && edge.to == id) reach(place_of(edge.from));
    }
  }
  return live;
}

std::vector<float> Graph::weights() const {
  std::vector<float> all;
  for (const Node& node : nodes)
    all.insert(all.end(), node.weights.begin(), node.weights.begin() + kind_of(node.cell).weights);
  for (const Edge& edge : edges) all.push_back(edge.weight);
  return all;
}

void Graph::set_weights(const std::vector<float>& weights) {
  std::size_t count = edges.size();
  for (const Node& node : nodes) count += kind_of(node.cell).weights;
  if (weights.size() != count)
    throw Misuse("the graph needs {} weights, and has {}", count, weights.size());
  auto next = weights.begin();
  for (Node& node : nodes) {
    for (int i = 0; i < kind_of(node.cell).weights; ++i) node.weights[i] = *next++;
  }
  for (Edge& edge : edges) edge.weight = *next++;
}

}  // namespace brood::series
