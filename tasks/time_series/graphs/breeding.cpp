#include "tasks/time_series/graphs/breeding.hpp"

#include <algorithm>

#include "common/errors.hpp"

namespace brood::series {
namespace {

/// What a new edge adds to a trained node starts at this share of Xavier's range, so that a few
/// epochs can undo it.
constexpr double hush = 0.1;

float xavier(double fan_in_and_out, Random& random) {
  return static_cast<float>(random.uniform(-1, 1) * std::sqrt(6 / fan_in_and_out));
}

template <class Part>
Part* pick_where(std::vector<Part>& parts, const auto& condition, Random& random) {
  std::vector<Part*> fitting;
  for (Part& part : parts) {
    if (condition(part)) fitting.push_back(&part);
  }
  return fitting.empty() ? nullptr : random.pick(fitting);
}

class Surgery {
 public:
  Surgery(Graph& graph, const std::vector<Cell>& cells, Innovations& innovations, Random& random)
      : graph_(graph), cells_(cells), innovations_(innovations), random_(random) {}

  bool add_edge(int delay) {
    const Node& to = enabled_node(1, output_depth);
    const Node& from = enabled_node(0, delay == 0 ? to.depth - 1 : output_depth);
    return join({.from = from.id, .to = to.id, .delay = delay, .weight = quiet_weight()});
  }

  bool switch_edge(bool on) {
    Edge* edge = edge_that_is(!on);
    if (edge != nullptr) edge->enabled = on;
    return edge != nullptr;
  }

  /// The new node takes over what the edge carried.
  bool split_edge() {
    Edge* chosen = edge_that_is(true);
    if (chosen == nullptr) return false;
    const Edge old = *chosen;
    const int low = old.delay == 0 ? graph_.node(old.from).depth : 0;
    const int high = graph_.node(old.to).depth;
    if (high - low < 2) return false;
    chosen->enabled = false;
    const Innovation id = new_node(std::midpoint(low, high));
    join({.from = old.from, .to = id, .delay = old.delay, .weight = xavier(2, random_)});
    return join({.from = id, .to = old.to, .weight = old.weight});
  }

  bool add_node() {
    const int depth = random_.between(1, output_depth - 1);
    const Innovation id = new_node(depth);
    const int sources = random_.between(1, 4);
    for (int i = 0; i < sources; ++i)
      join({.from = enabled_node(0, depth - 1).id,
            .to = id,
            .weight = xavier(sources + 1, random_)});
    for (int targets = random_.between(1, 2); targets > 0; --targets)
      join({.from = id, .to = enabled_node(depth + 1, output_depth).id, .weight = quiet_weight()});
    return true;
  }

  bool switch_node(bool on) {
    Node* node = hidden_node_that_is(!on);
    if (node != nullptr) node->enabled = on;
    return node != nullptr;
  }

  /// Two copies of a node take its place, and share its edges out between them.
  bool split_node() {
    Node* chosen = hidden_node_that_is(true);
    if (chosen == nullptr) return false;
    const Node old = *chosen;
    chosen->enabled = false;
    const std::array halves{copy_of(old, old.depth), copy_of(old, old.depth)};
    for (Innovation Edge::* end : {&Edge::from, &Edge::to}) {
      std::vector<Edge> edges = edges_at(old.id, end);
      random_.shuffle(edges);
      for (std::size_t i = 0; !edges.empty() && i < std::max<std::size_t>(edges.size(), 2); ++i)
        join(moved(edges[i % edges.size()], old.id, halves[i % 2]));
    }
    return true;
  }

  /// A copy of one of two nodes takes their place, with those edges of both that fit it.
  bool merge_nodes() {
    Node* first = hidden_node_that_is(true);
    if (first == nullptr) return false;
    first->enabled = false;
    Node* second = hidden_node_that_is(true);
    first->enabled = second == nullptr;
    if (second == nullptr) return false;
    second->enabled = false;
    const std::array both{*first, *second};
    const Innovation id = copy_of(both[0], std::midpoint(both[0].depth, both[1].depth));
    for (const Node& old : both) {
      for (Innovation Edge::* end : {&Edge::from, &Edge::to}) {
        for (const Edge& edge : edges_at(old.id, end)) join(moved(edge, old.id, id));
      }
    }
    return true;
  }

 private:
  static Edge moved(Edge edge, Innovation from, Innovation to) {
    if (edge.from == from) edge.from = to;
    if (edge.to == from) edge.to = to;
    return edge;
  }

  float quiet_weight() { return xavier(2 / (hush * hush), random_); }

  /// The range must take in the inputs or the outputs, which are always enabled.
  const Node& enabled_node(int low, int high) {
    return *pick_where(
        graph_.nodes,
        [&](const Node& node) { return node.enabled && node.depth >= low && node.depth <= high; },
        random_);
  }
  Node* hidden_node_that_is(bool enabled) {
    return pick_where(
        graph_.nodes,
        [&](const Node& node) { return is_hidden(node.cell) && node.enabled == enabled; }, random_);
  }
  Edge* edge_that_is(bool enabled) {
    return pick_where(
        graph_.edges,
        [&](const Edge& edge) {
          return edge.enabled == enabled && graph_.node(edge.from).enabled &&
                 graph_.node(edge.to).enabled;
        },
        random_);
  }
  std::vector<Edge> edges_at(Innovation id, Innovation Edge::* end) const {
    std::vector<Edge> edges;
    std::ranges::copy_if(graph_.edges, std::back_inserter(edges),
                         [&](const Edge& edge) { return edge.enabled && edge.*end == id; });
    return edges;
  }

  Innovation copy_of(Node node, int depth) {
    node.id = innovations_.next();
    node.depth = depth;
    node.enabled = true;
    graph_.insert(node);
    return node.id;
  }
  Innovation new_node(int depth) {
    Node node{.cell = random_.pick(cells_)};
    for (int i = 0; i < kind_of(node.cell).weights; ++i) node.weights[i] = xavier(6, random_);
    return copy_of(node, depth);
  }
  bool join(Edge edge) {
    const auto is_twin = [&](const Edge& other) { return other.joins_as(edge); };
    if (!graph_.fits(edge) || std::ranges::any_of(graph_.edges, is_twin)) return false;
    edge.id = innovations_.next();
    graph_.edges.push_back(edge);
    return true;
  }

  Graph& graph_;
  const std::vector<Cell>& cells_;
  Innovations& innovations_;
  Random& random_;
};

}  // namespace

Innovations::Innovations(Innovation residue) : last_(residue) {
  if (residue < 0 || residue >= classes)
    throw Misuse("a study can breed no more than {} graphs", classes - 1);
}

Graph first_graph(int inputs, int outputs, Random& random) {
  Innovations innovations(0);
  Graph graph;
  for (int i = 0; i < inputs; ++i) graph.insert({.id = innovations.next()});
  for (int i = 0; i < outputs; ++i) {
    const Innovation id = innovations.next();
    graph.insert({.id = id, .cell = Cell::output, .depth = output_depth});
    for (int input = 0; input < inputs; ++input) {
      graph.edges.push_back({.id = innovations.next(),
                             .from = graph.nodes[input].id,
                             .to = id,
                             .weight = xavier(inputs + outputs, random)});
    }
  }
  return graph;
}

bool mutate(Graph& graph, Mutation mutation, const std::vector<Cell>& cells,
            Innovations& innovations, Random& random) {
  Surgery surgery(graph, cells, innovations, random);
  switch (mutation) {
    case Mutation::clone:
      return true;
    case Mutation::add_edge:
      return surgery.add_edge(0);
    case Mutation::add_recurrent_edge:
      return surgery.add_edge(random.between(1, max_delay));
    case Mutation::enable_edge:
    case Mutation::disable_edge:
      return surgery.switch_edge(mutation == Mutation::enable_edge);
    case Mutation::split_edge:
      return surgery.split_edge();
    case Mutation::add_node:
      return surgery.add_node();
    case Mutation::enable_node:
    case Mutation::disable_node:
      return surgery.switch_node(mutation == Mutation::enable_node);
    case Mutation::split_node:
      return surgery.split_node();
    case Mutation::merge_node:
      return surgery.merge_nodes();
  }
  return false;
}

Graph cross(Graph fitter, const Graph& other, Random& random) {
  // One factor for all weights, as those of a node balance each other.
  const auto factor = static_cast<float>(random.uniform(-0.5, 1.5));
  const auto blend = [&](float& own, float others) { own = others + factor * (own - others); };
  for (const Node& node : other.nodes) {
    const std::size_t place = fitter.place_of(node.id);
    if (place == fitter.nodes.size()) {
      if (random.chance(0.5)) fitter.insert(node);
      continue;
    }
    for (int i = 0; i < max_cell_weights; ++i)
      blend(fitter.nodes[place].weights[i], node.weights[i]);
  }
  for (const Edge& edge : other.edges) {
    const auto own = std::ranges::find_if(
        fitter.edges, [&](const Edge& one) { return one.id == edge.id || one.joins_as(edge); });
    if (own != fitter.edges.end()) {
      blend(own->weight, edge.weight);
    } else if (fitter.fits(edge) && random.chance(0.5)) {
      fitter.edges.push_back(edge);
    }
  }
  return fitter;
}

void prune(Graph& graph) {
  const std::vector<bool> live = graph.live_nodes();
  std::erase_if(graph.edges, [&](const Edge& edge) {
    return !edge.enabled || !live[graph.place_of(edge.from)] || !live[graph.place_of(edge.to)];
  });
  std::vector<Node> kept;
  for (std::size_t place = 0; place < live.size(); ++place) {
    if (live[place] || !is_hidden(graph.nodes[place].cell)) kept.push_back(graph.nodes[place]);
  }
  graph.nodes = std::move(kept);
}

}  // namespace brood::series
