// What the dashboard draws of a graph. docs/openapi/producer.yaml has the forms.
#pragma once

#include "tasks/time_series/data/recordings.hpp"
#include "tasks/time_series/graphs/graph.hpp"

namespace brood::series {

/// The parts that reach an output, and every input.
Json graph_view(Graph graph, const Columns& columns);
/// Forecast and truth for some hundred rows of one validation file, the first of them `from`.
Json forecast_view(const Graph& graph, const Recordings& recordings, std::size_t file,
                   std::int64_t from);

}  // namespace brood::series
