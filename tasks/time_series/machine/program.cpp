#include "tasks/time_series/machine/program.hpp"

#include <algorithm>

namespace brood::series {
namespace {

std::vector<Program::Moment> moments_in_state(const Program& program) {
  std::vector<int> reach(program.slots);
  const auto need = [&](int slot, int delay) { reach[slot] = std::max(reach[slot], delay); };
  need(program.inputs, 1);
  for (const Program::Step& step : program.steps) {
    if (has_state(step.cell)) need(step.state, 1);
    if (step.cell == Cell::lstm) need(step.memory(), 1);
    for (const Program::Link& link : step.links) need(link.slot, link.delay);
  }
  std::vector<Program::Moment> moments;
  for (int slot = 0; slot < program.slots; ++slot) {
    for (int delay = 1; delay <= reach[slot]; ++delay) moments.emplace_back(slot, delay);
  }
  return moments;
}

}  // namespace

Program::Program(const Graph& graph)
    : inputs(static_cast<int>(std::ranges::count(graph.nodes, Cell::input, &Node::cell))),
      outputs(static_cast<int>(std::ranges::count(graph.nodes, Cell::output, &Node::cell))),
      slots(inputs + outputs),
      weights(graph.weights()) {
  const std::vector<bool> live = graph.live_nodes();
  std::vector<int> slot_of(live.size());
  std::vector<std::size_t> step_of(live.size());
  int weight = 0;
  int next_fixed_slot = 0;
  for (std::size_t place = 0; place < live.size(); ++place) {
    const Cell cell = graph.nodes[place].cell;
    const int slot = slot_of[place] = is_hidden(cell) ? slots : next_fixed_slot++;
    if (live[place] && cell != Cell::input) {
      if (is_hidden(cell)) slots += cell == Cell::lstm ? 3 : 2;
      step_of[place] = steps.size();
      steps.push_back({.cell = cell,
                       .slot = slot,
                       .state = cell == Cell::jordan ? inputs : slot,
                       .first_weight = weight});
    }
    weight += kind_of(cell).weights;
  }
  for (const Edge& edge : graph.edges) {
    const std::size_t from = graph.place_of(edge.from);
    const std::size_t to = graph.place_of(edge.to);
    if (edge.enabled && live[from] && live[to])
      steps[step_of[to]].links.push_back(
          {.slot = slot_of[from], .delay = edge.delay, .weight = weight});
    ++weight;
  }
  state = moments_in_state(*this);
}

int Program::weight_count() const {
  int count = 0;
  for (const Step& step : steps)
    count += kind_of(step.cell).weights + static_cast<int>(step.links.size());
  return count;
}

}  // namespace brood::series
