// Judges a chosen graph on a study's data: beside the best baseline, and for use.
#pragma once

#include "tasks/contract/data.hpp"
#include "tasks/time_series/graphs/graph.hpp"
#include "tasks/time_series/verdict.hpp"

namespace brood::series {

/// What the validation rows tell a user of the graph's model.
struct Calibration {
  Calibration(const Graph& graph, const DataFiles& data);

  std::vector<Band> bands;
  /// After so many rows, a fresh state gives the forecasts of one that has run for long. Empty if
  /// the validation rows were too few to see that.
  std::optional<std::int64_t> settling_rows;
};

/// The metrics on the test split, with the gain, or null. `details` has the baselines of a study
/// before version 0.5; one of version 0.2 kept none, and so may have no gain.
Json test_with_gain(const Graph& graph, const DataFiles& data, const Json& details);

/// MAE, RMSE and the band, on the test split or else on the validation split. Not for a study
/// before version 0.5.
std::string headline_of(const Graph& graph, const DataFiles& data);

}  // namespace brood::series
