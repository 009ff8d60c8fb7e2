// Whether a forecaster beats the best of its baselines, and how sure that is.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tasks/time_series/linear/baselines.hpp"

namespace brood::series {

/// The squared error of each forecast of each output, in the order of time.
using SquaredErrors = std::vector<double>;

/// In the unit of the metric `mse`, and only of the forecasts that have a target.
SquaredErrors squares_of(const Misses& misses, const Columns& columns);
double mean_of(const SquaredErrors& errors);

/// Of one output, in its column's unit. NaN if it has no target.
struct Accuracy {
  Accuracy(const Misses& misses, const Columns& columns, std::size_t output);

  double mae = 0;
  double rmse = 0;
};

/// What to add to a forecast, in its column's unit, for the ends of a range that the truth lies in.
struct Band {
  static constexpr double aim = 0.9;  // The share of the validation targets that it holds.

  /// One for each output.
  static std::vector<Band> around(const Misses& misses, const Columns& columns);

  double low = 0;
  double high = 0;
  NLOHMANN_DEFINE_TYPE_INTRUSIVE(Band, low, high)
};

/// A model beside the best baseline, on the same forecasts. `bands` may be empty.
struct Comparison {
  /// `mae`, `rmse`, `baseline_mae`, `baseline_rmse` and `coverage`. With several outputs, each name
  /// ends in `_of_` and the output's.
  Json metrics() const;
  /// The same as a table. `rows` is such as `the test split`.
  std::string text(std::string_view rows, std::string_view baseline_words) const;

  const Columns& columns;
  Misses model;
  Misses baseline;
  std::vector<Band> bands;
};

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
