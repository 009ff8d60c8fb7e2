#include "tasks/time_series/data/loading.hpp"

#include <cmath>
#include <set>

#include "datasets/tables/recordings/checks.hpp"
#include "datasets/tables/recordings/spread.hpp"
#include "tasks/time_series/data/linear_fit.hpp"
#include "tasks/time_series/data/precision.hpp"
#include "tasks/time_series/graphs/graph.hpp"

namespace brood::series {
namespace {

using Stretches = std::span<const datasets::Stretch>;
using datasets::Spread;

/// Visits each row from which a forecast is made, and the row that is forecast.
void each_forecast(const datasets::Recordings& source, Stretches stretches, int horizon,
                   const auto& visit) {
  for (const auto& [index, rows] : stretches) {
    const datasets::Recording& recording = source.all[index];
    for (std::int64_t row = rows.begin; row + horizon < rows.end; ++row)
      visit(recording.row(row), recording.row(row + horizon));
  }
}

std::vector<std::size_t> output_positions(const datasets::Recordings& source,
                                          const Columns& columns) {
  std::vector<std::size_t> positions;
  positions.reserve(columns.outputs.size());
  for (const Columns::Output& output : columns.outputs)
    positions.push_back(source.position_of(output.name));
  return positions;
}

std::vector<Spread> input_spreads(const datasets::Recordings& source, int horizon) {
  std::vector<Spread> inputs(source.inputs);
  each_forecast(source, source.splits.at(Split::train), horizon, [&](auto now, auto) {
    for (std::size_t i = 0; i < inputs.size(); ++i) inputs[i].add(now[i]);
  });
  return inputs;
}

Columns learn_scaling(const datasets::Recordings& source, const datasets::RecordingsQuery& query,
                      const std::vector<Spread>& inputs) {
  const Stretches training = source.splits.at(Split::train);
  Columns columns;
  columns.horizon = query.horizon;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    columns.inputs.push_back({.name = source.columns[i],
                              .mean = inputs[i].mean,
                              .deviation = inputs[i].is_constant()
                                               ? Columns::Input::muting_deviation
                                               : inputs[i].deviation()});
  }
  for (const std::string& name : query.outputs) {
    const std::size_t position = source.position_of(name);
    const int input = position < source.inputs ? static_cast<int>(position) : -1;
    Spread targets;
    each_forecast(source, training, query.horizon, [&](auto now, auto later) {
      targets.add(later[position] - (input < 0 ? 0 : now[position]));
    });
    columns.outputs.push_back({.name = name,
                               .input = input,
                               .mean = targets.mean,
                               .deviation = targets.squares > 0 ? targets.deviation() : 1});
  }
  return columns;
}

/// The mean squared error of repeating the last value, scaled as targets are.
double persistence_error(const datasets::Recordings& source, Split split, const Columns& columns) {
  const std::vector<std::size_t> positions = output_positions(source, columns);
  Spread squares;
  each_forecast(source, source.splits.at(split), columns.horizon, [&](auto now, auto later) {
    for (std::size_t i = 0; const std::size_t position : positions)
      squares.add(std::pow((later[position] - now[position]) / columns.outputs[i++].deviation, 2));
  });
  return squares.mean;
}

std::string describe_split(std::string_view title, const datasets::Recordings& source,
                           Split split) {
  const Stretches stretches = source.splits.at(split);
  std::int64_t rows = 0;
  std::set<std::size_t> recordings;
  for (const datasets::Stretch& one : stretches) {
    rows += one.rows.size();
    recordings.insert(one.recording);
  }
  const std::size_t first = stretches.front().recording;
  return fmt::format(
      "{}: {} rows {} {}{}.", title, rows,
      source.given_splits[first] == split ? "of" : "from the end of", source.all[first].name,
      recordings.size() > 1 ? fmt::format(" and {} more", recordings.size() - 1) : "");
}

std::string sensor_column_of(const datasets::Recordings& source) {
  const auto found = std::ranges::find_if(
      source.all, [](const datasets::Recording& one) { return !one.sensor_column.empty(); });
  return found == source.all.end() ? "" : found->sensor_column;
}

}  // namespace

std::vector<Recording> scaled_recordings(const datasets::Recordings& source, Stretches stretches,
                                         const Columns& columns) {
  const std::vector<std::size_t> positions = output_positions(source, columns);
  std::vector<Recording> recordings;
  for (const datasets::Stretch& stretch : stretches) {
    Recording one{.name = source.all[stretch.recording].name,
                  .rows = stretch.rows.size() - columns.horizon,
                  .first_row = stretch.rows.begin};
    one.inputs.reserve(one.rows * columns.inputs.size());
    one.targets.reserve(one.rows * columns.outputs.size());
    each_forecast(source, {&stretch, 1}, columns.horizon, [&](auto now, auto later) {
      for (std::size_t i = 0; const Columns::Input& input : columns.inputs)
        one.inputs.push_back(static_cast<float>((now[i++] - input.mean) / input.deviation));
      for (std::size_t i = 0; const Columns::Output& output : columns.outputs) {
        const double change = later[positions[i++]] - (output.input < 0 ? 0 : now[output.input]);
        one.targets.push_back(static_cast<float>((change - output.mean) / output.deviation));
      }
    });
    recordings.push_back(std::move(one));
  }
  return recordings;
}

Data load_series(const Json& settings, const fs::path& path) {
  if (settings.at("outputs").empty()) {
    throw Misuse(
        "say which columns to forecast: write {} into a study file, and pass that with --data {}",
        R"({"problem": {"name": "time_series", "outputs": ["COLUMN"]}})", path.string());
  }
  datasets::Recordings source = datasets::read_recordings(path, settings, settings);
  Data data;
  data.fingerprint = source.fingerprint();
  if (const datasets::Names faults = datasets::check_recordings(source, settings); !faults.empty())
    throw Error("{}", faults[0]);
  datasets::prepare_for_training(source, settings);
  const std::vector<Spread> spreads = input_spreads(source, settings.at("horizon"));
  const Columns columns = learn_scaling(source, settings, spreads);
  std::vector<Recording> training =
      scaled_recordings(source, source.splits.at(Split::train), columns);
  const LinearFit linear(training);
  const LinearFit lagged(training,
                         scaled_recordings(source, source.splits.at(Split::validation), columns));
  std::vector<std::string> notes = source.remarks.sentences();
  notes.push_back(describe_split("Training", source, Split::train));

  const auto scored_on = [&](std::string_view title, Split split) {
    notes.push_back(describe_split(title, source, split));
    Recordings all{.columns = columns,
                   .scored = scaled_recordings(source, source.splits.at(split), columns)};
    const double unit = std::pow(columns.error_unit(), 2);
    all.baselines = {{"persistence_mse", unit * persistence_error(source, split, columns)},
                     {"linear_mse", unit * linear.error_on(all.scored)},
                     {"lagged_linear_mse", unit * lagged.error_on(all.scored)}};
    return all;
  };
  Recordings validation = scored_on("Validation", Split::validation);
  validation.training = std::move(training);
  validation.scores_whole = true;
  const bool doubles = needs_doubles(source, columns, lagged.error_on(validation.scored));
  if (doubles)
    notes.emplace_back("Floats cannot hold the changes, so exported models take and give doubles.");

  if (source.splits.contains(Split::test)) data.test = scored_on("Test", Split::test).pack();
  data.summary = {{"columns", columns},
                  {"notes", notes},
                  {"linear_fit", linear.weights()},
                  {"lagged_fit", lagged.weights()},
                  {"sparse_fit", LinearFit::sparse(validation.training, max_delay + 1).weights()},
                  {"scores_whole", true},
                  {"training_files",
                   {{"doubles", doubles},
                    {"input_spreads", spreads},
                    {"measures", source.measures()},
                    {"known_sensor_column", sensor_column_of(source)}}}};
  source = {};  // Makes room for the largest copy.
  data.training = validation.pack();
  return data;
}

datasets::Fingerprint fingerprint_of_series(const Json& settings, const fs::path& path) {
  return datasets::read_recordings(path, settings, settings).fingerprint();
}

datasets::Audit audit_series(const Json& settings, const fs::path& path) {
  datasets::Recordings source = datasets::read_recordings(path, settings, settings);
  for (const std::string& fault : datasets::check_recordings(source, settings))
    source.remarks.notes.push_back(fmt::format("A search would stop: {}.", fault));
  datasets::prepare_for_training(source, settings);
  return source.audit();
}

}  // namespace brood::series
