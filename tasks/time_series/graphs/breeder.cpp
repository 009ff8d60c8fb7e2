#include "tasks/time_series/graphs/breeder.hpp"

#include <ranges>

#include "tasks/contract/settings.hpp"

namespace brood::series {
namespace {

std::vector<Cell> cells_named(const Json& names) {
  std::vector<Cell> cells;
  for (const Json& name : names) {
    const std::string known = checked(Setting::choice("cells", hidden_cell_names(), ""), name);
    cells.push_back(static_cast<Cell>(std::ranges::find(cell_kinds, known, &CellKind::name) -
                                      cell_kinds.begin()));
  }
  if (cells.empty()) throw SettingError("cells", "must name at least one");
  return cells;
}

}  // namespace

std::vector<std::string> hidden_cell_names() {
  std::vector<std::string> names;
  for (const CellKind& kind : cell_kinds | std::views::drop(static_cast<int>(Cell::simple)))
    names.emplace_back(kind.name);
  return names;
}

Breeder::Breeder(const Json& settings, const Columns& columns)
    : inputs_(static_cast<int>(columns.graph_inputs())),
      outputs_(static_cast<int>(columns.outputs.size())),
      cells_(cells_named(settings.at("cells"))),
      max_parts_((inputs_ + 1) * (outputs_ + 1) - 1 + settings.at("max_parts").get<int>()) {
  if (!columns.holds_readings()) return;
  std::vector<double> weights(columns.outputs.size() * inputs_);
  for (std::size_t output = 0; output < columns.outputs.size(); ++output)
    weights[output * inputs_ + columns.inputs.size() + output] = 1;
  start_ = graph_of_fit(weights);
  if (start_) std::erase_if(start_->edges, [](const Edge& edge) { return edge.weight == 0; });
}

bool Breeder::is_start(const Graph& graph) const {
  return start_ && graph.weights() == start_->weights();
}

Graph Breeder::breed(const Json& order, Random& random) const {
  const Json& parents = order.at("parents");
  const Graph first = !parents.empty() ? Graph::from(parents[0])
                      : start_         ? *start_
                                       : first_graph(inputs_, outputs_, random);
  Graph child = parents.size() > 1 ? cross(first, Graph::from(parents[1]), random) : first;
  Innovations innovations(order.at("class"));
  for (int left = order.at("mutations"); left > 0;) {
    const auto mutation = static_cast<Mutation>(random.below(mutation_count));
    left -= mutate(child, mutation, cells_, innovations, random) ? 1 : 0;
  }
  if (child.parts() > max_parts_) prune(child);
  return child.parts() > max_parts_ ? first : child;
}

std::optional<Graph> Breeder::graph_of_fit(std::span<const double> weights) const {
  Random unused(0);
  Graph graph = first_graph(inputs_, outputs_, unused);
  Innovation id = graph.edges.back().id;
  const int lags = static_cast<int>(weights.size()) / inputs_ / outputs_;
  auto weight = weights.begin();
  for (int output = 0; output < outputs_; ++output) {
    for (int delay = 0; delay < lags; ++delay) {
      for (int input = 0; input < inputs_; ++input, ++weight) {
        if (delay == 0) {
          graph.edges[output * inputs_ + input].weight = static_cast<float>(*weight);
        } else if (*weight != 0) {
          graph.edges.push_back({.id = id += Innovations::classes,
                                 .from = graph.nodes[input].id,
                                 .to = graph.nodes[inputs_ + output].id,
                                 .delay = delay,
                                 .weight = static_cast<float>(*weight)});
        }
      }
    }
  }
  return graph.parts() <= max_parts_ ? std::optional(graph) : std::nullopt;
}

}  // namespace brood::series
