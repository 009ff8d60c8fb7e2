#include "tasks/time_series/graphs/graph.hpp"

#include <algorithm>

#include "common/raw_json.hpp"
#include "tasks/contract/packing.hpp"

namespace brood::series {
namespace {

// A genome holds its parts as these records. As lists in JSON, they took longer to pass around than
// an untrained graph takes to score.
struct NodeRecord {
  Innovation id;
  std::uint32_t depth;
  std::uint16_t cell;
  std::uint16_t enabled;
};
struct EdgeRecord {
  Innovation id;
  std::uint16_t from;  // Places among the nodes.
  std::uint16_t to;
  std::uint16_t delay;
  std::uint16_t enabled;
};
static_assert(sizeof(NodeRecord) == 16 && sizeof(EdgeRecord) == 16);

Node node_from(const NodeRecord& record) {
  if (record.cell >= cell_kinds.size()) throw Misuse("there is no cell {}", record.cell);
  const Node node{.id = record.id,
                  .cell = static_cast<Cell>(record.cell),
                  .depth = static_cast<int>(record.depth),
                  .enabled = record.enabled != 0};
  const bool is_placed =
      is_hidden(node.cell)
          ? node.depth > 0 && node.depth < output_depth
          : node.enabled && node.depth == (node.cell == Cell::input ? 0 : output_depth);
  if (!is_placed) throw Misuse("node {} is out of place", node.id);
  return node;
}

}  // namespace

Graph Graph::from(const Json& genome) try {
  Graph graph;
  const auto nodes = unpack_numbers<NodeRecord>(genome.at("nodes"));
  for (const NodeRecord& record : nodes) graph.insert(node_from(record));
  for (const auto& [id, from, to, delay, enabled] :
       unpack_numbers<EdgeRecord>(genome.at("edges"))) {
    if (std::max(from, to) >= nodes.size() ||
        !graph.fits(
            graph.edges.emplace_back(id, nodes[from].id, nodes[to].id, delay, enabled != 0)))
      throw Misuse("edge {} does not fit between its nodes", id);
  }
  if (graph.nodes.empty() || graph.nodes.back().cell != Cell::output)
    throw Misuse("the graph has no output");
  graph.set_weights(unpack_numbers<float>(genome.at("weights")));
  return graph;
} catch (const Json::exception& error) {
  throw Misuse("the genome is no graph of nodes, edges and weights: {}", error.what());
}

std::size_t Graph::parts_in(std::string_view genome_text) {
  const raw_json::Object genome(genome_text);
  const auto records = [&](const char* key) {
    return genome.required_text(key).size() * 3 / 4 / sizeof(NodeRecord);
  };
  return records("nodes") + records("edges");
}

Json Graph::to_json() const {
  std::vector<NodeRecord> node_records;
  std::vector<EdgeRecord> edge_records;
  node_records.reserve(nodes.size());
  edge_records.reserve(edges.size());
  for (const Node& node : nodes)
    node_records.emplace_back(node.id, node.depth, static_cast<int>(node.cell), node.enabled);
  for (const Edge& edge : edges)
    edge_records.emplace_back(edge.id, place_of(edge.from), place_of(edge.to), edge.delay,
                              edge.enabled);
  return {{"nodes", pack_numbers<NodeRecord>(node_records)},
          {"edges", pack_numbers<EdgeRecord>(edge_records)},
          {"weights", pack_numbers<float>(weights())}};
}

/// Base64 has nothing to escape, and looking for that would take most of the time.
std::string Graph::to_text() const {
  const Json json = to_json();
  const auto packed = [&](const char* key) { return json.at(key).get<std::string_view>(); };
  return fmt::format(R"({{"edges":"{}","nodes":"{}","weights":"{}"}})", packed("edges"),
                     packed("nodes"), packed("weights"));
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
