#include "tasks/time_series/views.hpp"

#include "common/errors.hpp"
#include "tasks/time_series/graphs/breeding.hpp"
#include "tasks/time_series/machine/training.hpp"

namespace brood::series {
namespace {

constexpr std::int64_t rows_shown = 200;

const std::string& name_of_input(const Columns& columns, std::size_t input) {
  const std::size_t plain = columns.inputs.size();
  return input < plain ? columns.inputs[input].name : columns.derived.at(input - plain).name;
}

}  // namespace

Json graph_view(Graph graph, const Columns& columns) {
  prune(graph);
  Json view{{"nodes", Json::array()}, {"edges", Json::array()}};
  std::size_t inputs = 0;
  std::size_t outputs = 0;
  for (const Node& node : graph.nodes) {
    Json& shown =
        view["nodes"].emplace_back(Json{{"id", node.id}, {"cell", kind_of(node.cell).name}});
    if (node.cell == Cell::input) shown["column"] = name_of_input(columns, inputs++);
    if (node.cell == Cell::output) shown["column"] = columns.outputs.at(outputs++).name;
  }
  for (const Edge& edge : graph.edges) {
    view["edges"].push_back(
        {{"from", edge.from}, {"to", edge.to}, {"delay", edge.delay}, {"weight", edge.weight}});
  }
  return view;
}

Json forecast_view(const Graph& graph, const Recordings& recordings, std::size_t file,
                   std::int64_t from) {
  if (file >= recordings.scored.size()) throw Misuse("there is no validation file {}", file);
  const Columns& columns = recordings.columns;
  const Recording& recording = recordings.scored[file];
  const std::int64_t end = std::min(recording.lead + from + rows_shown, recording.rows);
  const std::vector<float> forecasts = run_through(program_for(graph, columns), recording, end);

  Json view{{"files", Json::array()},
            {"rows", Json::array()},
            {"total", recording.rows - recording.lead}};
  for (const Recording& one : recordings.scored) view["files"].push_back(one.name);
  for (const Columns::Output& output : columns.outputs)
    view["outputs"].push_back(
        {{"column", output.name}, {"truth", Json::array()}, {"forecast", Json::array()}});
  for (std::int64_t row = std::max(end - rows_shown, recording.lead); row < end; ++row) {
    view["rows"].push_back(recording.first_row + row + columns.horizon + 1);
    const auto inputs = std::span(recording.inputs).subspan(row * columns.graph_inputs());
    for (std::size_t i = 0; i < columns.outputs.size(); ++i) {
      const std::size_t place = row * columns.outputs.size() + i;
      view["outputs"][i]["truth"].push_back(columns.unscaled(i, recording.targets[place], inputs));
      view["outputs"][i]["forecast"].push_back(columns.unscaled(i, forecasts[place], inputs));
    }
  }
  return view;
}

}  // namespace brood::series
