// Whether a forecaster beats the best of its baselines, and how sure that is.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/json.hpp"

namespace brood::series {

/// The squared error of each forecast in the order of time, as the mean over the outputs.
using SquaredErrors = std::vector<double>;

struct MeanWithInterval {
  double value = 0;
  double low = 0;
  double high = 0;
};

/// A 95% interval by a bootstrap of long runs of rows. Errors come in bursts, so that single rows
/// would make it too narrow.
MeanWithInterval mean_with_interval(const SquaredErrors& errors);

struct Baseline {
  const char* metric;
  const char* fit;  // The key of its weights in a model's description; null for persistence.
  const char* words;
};
/// The one with the least error among `metrics`. Every study has persistence.
Baseline best_baseline(const Json& metrics);

/// The metrics `gain`, `gain_low` and `gain_high`: the baseline's error less the model's. Both err
/// on the same rows, so the interval is of their difference row by row.
Json gain_metrics(const SquaredErrors& model, SquaredErrors baseline);

/// Empty if the model beats the best baseline; where `metrics` have a gain, it must do so by its
/// whole interval. `rows` is such as `the test split`.
std::optional<std::string> shortfall_on(std::string_view rows, const Json& metrics);

}  // namespace brood::series
