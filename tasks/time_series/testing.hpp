// Scores a chosen graph on a study's test split, beside the best baseline.
#pragma once

#include "tasks/time_series/data/recordings.hpp"
#include "tasks/time_series/graphs/graph.hpp"

namespace brood::series {

/// The graph's metrics with its gain. `fits` has the weights of the study's linear baselines; a
/// study of version 0.2 kept none, and so may have no gain.
Json test_with_gain(const Graph& graph, const Recordings& test, const Json& fits);

}  // namespace brood::series
