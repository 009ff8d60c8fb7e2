#include "tasks/time_series/testing.hpp"

#include <algorithm>
#include <cmath>

#include "tasks/time_series/data/linear_fit.hpp"
#include "tasks/time_series/machine/training.hpp"
#include "tasks/time_series/verdict.hpp"

namespace brood::series {
namespace {

/// Of forecasts that are scaled as targets are. `forecast` takes a row and an output.
void add_errors(SquaredErrors& errors, const Recording& recording, const Columns& columns,
                const auto& forecast) {
  const std::int64_t outputs = std::ssize(columns.outputs);
  for (std::int64_t row = 0; row < recording.rows; ++row) {
    double squares = 0;
    for (std::int64_t i = 0; i < outputs; ++i)
      squares += std::pow(forecast(row, i) - recording.targets[row * outputs + i], 2);
    errors.push_back(squares / static_cast<double>(outputs));
  }
}

SquaredErrors errors_of_graph(const Graph& graph, const Recordings& test) {
  const Program program = program_for(graph, test.columns);
  SquaredErrors errors;
  for (const Recording& recording : test.scored) {
    const std::vector<float> forecasts = run_through(program, recording, recording.rows);
    add_errors(errors, recording, test.columns, [&](std::int64_t row, std::int64_t i) {
      return double{forecasts[row * program.outputs + i]};
    });
  }
  return errors;
}

/// An output that is no input is stored only as a target, so its first values are unknown. Their
/// rows share what the others leave of the known `mean` error.
SquaredErrors errors_of_persistence(const Recordings& test, double mean) {
  const Columns& columns = test.columns;
  SquaredErrors errors;
  for (const Recording& recording : test.scored) {
    add_errors(errors, recording, columns, [&](std::int64_t row, std::int64_t i) -> double {
      const Columns::Output& output = columns.outputs[i];
      if (output.input >= 0) return -output.mean / output.deviation;
      if (row < columns.horizon) return NAN;
      return recording.targets[(row - columns.horizon) * std::ssize(columns.outputs) + i];
    });
  }
  double left = mean * static_cast<double>(errors.size());
  double unknown = 0;
  for (const double error : errors) {
    left -= std::isnan(error) ? 0 : error;
    unknown += std::isnan(error) ? 1 : 0;
  }
  for (double& error : errors) error = std::isnan(error) ? left / unknown : error;
  return errors;
}

}  // namespace

Json test_with_gain(const Graph& graph, const Recordings& test, const Json& fits) {
  Json metrics = score(graph, test);
  const Baseline best = best_baseline(metrics);
  if (!std::isfinite(metrics["mse"].get<double>()) ||
      (best.fit != nullptr && !fits.contains(best.fit)))
    return metrics;
  const double unit = std::pow(test.columns.error_unit(), 2);
  const SquaredErrors baseline =
      best.fit != nullptr ? LinearFit(fits[best.fit], test.columns).errors_on(test.scored)
                          : errors_of_persistence(test, metrics[best.metric].get<double>() / unit);
  const Json gain = gain_metrics(errors_of_graph(graph, test), baseline);
  for (const auto& [name, scaled] : gain.items()) metrics[name] = unit * scaled.get<double>();
  return metrics;
}

}  // namespace brood::series
