#include "tasks/time_series/data/loading.hpp"

#include <cmath>
#include <set>

#include "datasets/tables/recordings/overview.hpp"
#include "datasets/tables/recordings/spread.hpp"
#include "tasks/time_series/data/precision.hpp"
#include "tasks/time_series/graphs/graph.hpp"
#include "tasks/time_series/linear/baselines.hpp"
#include "tasks/time_series/linear/periods.hpp"
#include "tasks/time_series/linear/seasons.hpp"
#include "tasks/time_series/verdict.hpp"

namespace brood::series {
namespace {

using datasets::Spread;

/// Visits each row from which a forecast is made in training, and the row that is forecast.
void each_training_forecast(const datasets::Recordings& source, int horizon, const auto& visit) {
  for (const auto& [index, rows] : source.splits.at(Split::train)) {
    const datasets::Recording& recording = source.all[index];
    for (std::int64_t row = rows.begin; row + horizon < rows.end; ++row)
      visit(recording.row(row), recording.row(row + horizon));
  }
}

Passages passages_in(const datasets::Recordings& source, Split split, const Columns& columns) {
  return passages_of(source.all, source.splits.at(split), columns);
}

std::vector<Spread> input_spreads(const datasets::Recordings& source, int horizon) {
  std::vector<Spread> inputs(source.inputs);
  each_training_forecast(source, horizon, [&](auto now, auto) {
    for (std::size_t i = 0; i < inputs.size(); ++i) inputs[i].add(now[i]);
  });
  return inputs;
}

/// The filters of its derived inputs are still empty.
Columns learn_scaling(const datasets::Recordings& source, const datasets::RecordingsQuery& query,
                      const std::vector<Spread>& inputs) {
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
    each_training_forecast(source, query.horizon, [&](auto now, auto later) {
      targets.add(later[position] - (input < 0 ? 0 : now[position]));
    });
    if (targets.count == 0) throw Error("the output {} has no readings to train on", name);
    columns.outputs.push_back({.name = name,
                               .input = input,
                               .mean = targets.mean,
                               .deviation = targets.squares > 0 ? targets.deviation() : 1});
    columns.derived.push_back({query.outputs.size() == 1 ? "baseline" : name + ", baseline", {}});
  }
  return columns;
}

/// Gives graphs each output's best baseline, as validation has it.
void derive_starts(Columns& columns, const datasets::Recordings& source,
                   const Baselines& baselines) {
  const Targets targets(source, columns);
  const Passages validation = passages_in(source, Split::validation, columns);
  const std::size_t outputs = columns.outputs.size();
  std::vector<double> least(outputs, HUGE_VAL);
  for (const auto& [metric, rules] : baselines) {
    const Misses misses = misses_of(rules, columns, targets, validation);
    for (std::size_t output = 0; output < outputs; ++output) {
      const double error = Accuracy(misses, columns, output).rmse;
      const auto filter = rules[output].as_filter(columns, output);
      if (!filter || !(error < least[output])) continue;
      least[output] = error;
      columns.derived[output].filter = *filter;
    }
  }
}

/// Scales them as the other inputs are.
void add_derived(Columns& columns, const datasets::Recordings& source,
                 const std::vector<Columns::Derived>& more) {
  std::vector<Spread> spreads(more.size());
  each_origin(passages_in(source, Split::train, columns), columns, [&](const Origin& origin) {
    for (std::size_t i = 0; i < more.size(); ++i) spreads[i].add(origin.past.sum(more[i].filter));
  });
  for (std::size_t i = 0; i < more.size(); ++i) {
    if (spreads[i].deviation() < 1e-6) continue;  // Floats would give only their rounding.
    Filter scaled{.constant = -spreads[i].mean / spreads[i].deviation()};
    scaled.add(more[i].filter, 1 / spreads[i].deviation());
    columns.derived.push_back({more[i].name, scaled});
  }
}

/// Fits the baselines, and completes the columns with all that is derived from the past.
Baselines learn_past(Columns& columns, const datasets::Recordings& source, const Seasons& seasons) {
  columns.clock = seasons.offers_clock();
  columns.lead = max_reach;
  Baselines baselines = fit_baselines(source, columns, seasons);
  derive_starts(columns, source, baselines);

  bool fit_reads_clock = false;
  int reach = 0;
  for (const auto& [metric, rules] : baselines) {
    for (const Rule& rule : rules) {
      fit_reads_clock = fit_reads_clock || rule.fit.reads_clock();
      reach = std::max({reach, rule.repeats, rule.fit.reach()});
    }
  }
  columns.clock = columns.clock && (fit_reads_clock || seasons.follows_calendar());
  add_derived(columns, source, seasons.inputs_for_graphs(columns.clock));
  for (const Columns::Derived& derived : columns.derived)
    reach = std::max(reach, derived.filter.reach());
  columns.lead = reach + max_delay;
  return baselines;
}

std::vector<Recording> scaled_recordings(const Passages& passages, const Columns& columns,
                                         const Targets& targets) {
  std::vector<Recording> recordings;
  each_origin(passages, columns, [&](const Origin& origin) {
    const Past& past = origin.past;
    if (origin.is_first) {
      recordings.push_back({.name = origin.passage.recording->name,
                            .first_row = past.row(),
                            .warms_up = past.row() == origin.passage.rows.begin});
      if (origin.passage.stretches.size() == 1) {
        recordings.back().inputs.reserve(origin.passage.rows.size() * columns.graph_inputs());
        recordings.back().targets.reserve(origin.passage.rows.size() * columns.outputs.size());
      }
    }
    Recording& one = recordings.back();
    ++one.rows;
    if (origin.later.empty()) ++one.lead;
    for (std::size_t i = 0; i < columns.inputs.size(); ++i)
      one.inputs.push_back(static_cast<float>(past.scaled(i)));
    for (const Columns::Derived& derived : columns.derived)
      one.inputs.push_back(static_cast<float>(past.sum(derived.filter)));
    for (std::size_t i = 0; i < columns.outputs.size(); ++i)
      one.targets.push_back(static_cast<float>(targets.scaled(origin, i)));
  });
  return recordings;
}

Recordings scored_on(const datasets::Recordings& source, Split split, const Columns& columns,
                     const Baselines& baselines) {
  const Targets targets(source, columns);
  const Passages passages = passages_in(source, split, columns);
  Recordings all{.columns = columns, .scored = scaled_recordings(passages, columns, targets)};
  std::map<std::string, Misses> misses;
  for (const auto& [metric, rules] : baselines) {
    misses[metric] = misses_of(rules, columns, targets, passages);
    all.baselines[metric] = mean_of(squares_of(misses[metric], columns));
  }
  const Misses& any = misses.begin()->second;
  for (std::size_t output = 0; output < columns.outputs.size(); ++output) {
    if (std::isnan(Accuracy(any, columns, output).rmse))
      throw Error("the output {} has no readings in the {} split", columns.outputs[output].name,
                  name_of(split));
  }
  const Misses& to_beat = misses.at(best_baseline(all.baselines).metric);
  all.baseline_misses.assign(to_beat.begin(), to_beat.end());
  return all;
}

std::string describe_split(std::string_view title, const datasets::Recordings& source,
                           Split split) {
  const std::vector<datasets::Stretch>& stretches = source.splits.at(split);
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
  Columns columns = learn_scaling(source, settings, spreads);
  const Seasons seasons(source, columns, settings.at("clock"));
  const Baselines baselines = learn_past(columns, source, seasons);

  std::vector<std::string> notes = source.remarks.sentences();
  notes.push_back(describe_split("Training", source, Split::train));
  notes.push_back(describe_split("Validation", source, Split::validation));
  if (source.splits.contains(Split::test)) {
    notes.push_back(describe_split("Test", source, Split::test));
    data.test = scored_on(source, Split::test, columns, baselines).pack();
  }
  notes.push_back(seasons.describe());
  if (columns.clock)
    notes.emplace_back("The hour of the day and the day of the week are inputs too.");

  Recordings validation = scored_on(source, Split::validation, columns, baselines);
  validation.training = scaled_recordings(passages_in(source, Split::train, columns), columns,
                                          Targets(source, columns));
  validation.scores_whole = true;
  const double scaled_error =
      validation.baselines["lagged_linear_mse"].get<double>() / std::pow(columns.error_unit(), 2);
  const bool doubles = needs_doubles(source, columns, scaled_error);
  if (doubles)
    notes.emplace_back("Floats cannot hold the changes, so exported models take and give doubles.");

  data.summary = {{"columns", columns},
                  {"notes", notes},
                  {"scores_whole", true},
                  {"training_files",
                   {{"baselines", baselines},
                    {"doubles", doubles},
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
  return datasets::audit_recordings(std::move(source), settings);
}

}  // namespace brood::series
