// One step of a graph as a model.
#pragma once

#include "nn/model.hpp"
#include "tasks/time_series/data/recordings.hpp"
#include "tasks/time_series/graphs/graph.hpp"

namespace brood::series {

/// From `row` and `state` to `forecast` and `next_state`, in the units of the user's files. Its
/// description has the columns, and `reading`: what the study knows of those files. With `doubles`
/// there, `row` and `forecast` are doubles.
nn::Model model_of(const Graph& graph, const Columns& columns, const Json& reading);

}  // namespace brood::series
