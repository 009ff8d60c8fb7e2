#include "tasks/time_series/testing.hpp"

#include <algorithm>
#include <cmath>

#include "tasks/time_series/machine/training.hpp"

namespace brood::series {
namespace {

Misses misses_of_graph(const Graph& graph, const Recordings& recordings) {
  const Program program = program_for(graph, recordings.columns);
  Misses misses;
  for (const Recording& recording : recordings.scored) {
    for (std::size_t i = 0;
         const float forecast : run_through(program, recording, recording.rows)) {
      // A NaN would pass for a missing target.
      misses.push_back((std::isnan(forecast) ? HUGE_VAL : forecast) -
                       double{recording.targets[i++]});
    }
  }
  return misses;
}

/// Starts the graph afresh within the longest recording, and sees from which row on it differs by
/// under a hundredth of the targets' deviation from a run that began earlier.
std::optional<std::int64_t> rows_to_forget_start(const Graph& graph, const Recordings& validation) {
  const Columns& columns = validation.columns;
  const Program program = program_for(graph, columns);
  const Recording& whole = *std::ranges::max_element(validation.scored, {}, &Recording::rows);
  const std::int64_t skipped = whole.rows / 3;
  const auto from_start = [&](const std::vector<float>& values) {
    return std::vector(values.begin() + skipped * (std::ssize(values) / whole.rows), values.end());
  };
  const Recording rest{.name = whole.name,
                       .rows = whole.rows - skipped,
                       .inputs = from_start(whole.inputs),
                       .targets = from_start(whole.targets)};
  const std::vector<float> settled = from_start(run_through(program, whole, whole.rows));
  const std::vector<float> fresh = run_through(program, rest, rest.rows);
  std::int64_t rows = 0;
  for (std::int64_t i = 0; i < std::ssize(fresh); ++i) {
    if (!(std::abs(fresh[i] - settled[i]) < 0.01F)) rows = i / program.outputs + 1;
  }
  return rows <= rest.rows / 2 ? std::optional(rows) : std::nullopt;
}

/// A study before version 0.5 stored no misses, so they come from its scaled rows. An output that
/// is no input is there only as a target, so persistence lacks its first values.
Misses misses_of_older_baseline(const std::vector<Rule>& rules, const Recordings& test) {
  const Columns& columns = test.columns;
  const std::int64_t inputs = std::ssize(columns.inputs);
  const std::int64_t outputs = std::ssize(columns.outputs);
  const auto forecast = [&](const Recording& one, std::int64_t row, std::int64_t output) -> double {
    const auto filter = rules[output].as_filter(columns, output);
    if (!filter)
      return row < columns.horizon ? NAN : one.targets[(row - columns.horizon) * outputs + output];
    double sum = filter->constant;
    for (const auto& [input, delay, weight] : filter->terms) {
      const double earlier = one.inputs[std::max<std::int64_t>(row - delay, 0) * inputs + input];
      sum += weight * (earlier - (delay > 0 ? one.inputs[row * inputs + input] : 0));
    }
    return sum;
  };
  Misses misses;
  for (const Recording& one : test.scored) {
    for (std::int64_t i = 0; i < std::ssize(one.targets); ++i)
      misses.push_back(forecast(one, i / outputs, i % outputs) - one.targets[i]);
  }
  return misses;
}

/// The forecasts that the baseline lacks share what the others leave of its known mean error.
SquaredErrors errors_of_older_baseline(const std::vector<Rule>& rules, const Recordings& test,
                                       double mean) {
  SquaredErrors errors = misses_of_older_baseline(rules, test);
  double left = mean * static_cast<double>(errors.size());
  double unknown = 0;
  for (double& error : errors) {
    error = std::pow(error * test.columns.error_unit(), 2);
    left -= std::isnan(error) ? 0 : error;
    unknown += std::isnan(error) ? 1 : 0;
  }
  for (double& error : errors) error = std::isnan(error) ? left / unknown : error;
  return errors;
}

Comparison compare(const Graph& graph, const Recordings& scored, const DataFiles& data) {
  const Recordings validation = Recordings::unpack(read_file(data.training));
  return {.columns = scored.columns,
          .model = misses_of_graph(graph, scored),
          .baseline = {scored.baseline_misses.begin(), scored.baseline_misses.end()},
          .bands = Band::around(misses_of_graph(graph, validation), scored.columns)};
}

}  // namespace

Calibration::Calibration(const Graph& graph, const DataFiles& data) {
  const Recordings validation = Recordings::unpack(read_file(data.training));
  bands = Band::around(misses_of_graph(graph, validation), validation.columns);
  if (const auto rows = rows_to_forget_start(graph, validation))
    settling_rows = validation.columns.lead + *rows;
}

Json test_with_gain(const Graph& graph, const DataFiles& data, const Json& details) {
  if (!data.test) return nullptr;
  const Recordings test = Recordings::unpack(read_file(*data.test));
  const Columns& columns = test.columns;
  Json metrics = score(graph, test);
  if (!std::isfinite(metrics["mse"].get<double>())) return metrics;
  if (!test.baseline_misses.empty()) {
    const Comparison compared = compare(graph, test, data);
    metrics.update(compared.metrics());
    metrics.update(
        gain_metrics(squares_of(compared.model, columns), squares_of(compared.baseline, columns)));
    return metrics;
  }
  const Baselines baselines = stored_baselines(details, columns);
  if (const auto best = baselines.find(best_baseline(metrics).metric); best != baselines.end()) {
    metrics.update(
        gain_metrics(squares_of(misses_of_graph(graph, test), columns),
                     errors_of_older_baseline(best->second, test, metrics[best->first])));
  }
  return metrics;
}

std::string headline_of(const Graph& graph, const DataFiles& data) {
  const Recordings scored = Recordings::unpack(read_file(data.test.value_or(data.training)));
  return compare(graph, scored, data)
      .text(data.test ? "the test split" : "the validation split",
            best_baseline(scored.baselines).words);
}

}  // namespace brood::series
