#include "tasks/time_series/use/rows.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "datasets/tables/recordings/checks.hpp"
#include "datasets/tables/recordings/shared_rows.hpp"
#include "datasets/tables/recordings/spread.hpp"

namespace brood::series {
namespace {

/// A model from before version 0.5 has only each input's mean and deviation.
std::vector<datasets::Spread> training_spreads(const Columns& columns, const Json& description) {
  auto spreads = description.value("input_spreads", std::vector<datasets::Spread>());
  if (spreads.size() == columns.inputs.size()) return spreads;
  spreads.clear();
  for (const auto& [name, mean, deviation] : columns.inputs)
    spreads.push_back({.mean = mean, .low = mean - 3 * deviation, .high = mean + 3 * deviation});
  return spreads;
}

/// Further from the training values than their range is wide.
std::vector<std::int64_t> rows_far_outside(const datasets::Recording& recording, std::size_t column,
                                           const datasets::Spread& trained) {
  std::vector<std::int64_t> rows;
  const double width = trained.high - trained.low;
  for (std::int64_t row = 0; row < recording.rows(); ++row) {
    const double value = recording.row(row)[column];
    if (value < trained.low - width || value > trained.high + width) rows.push_back(row);
  }
  return rows;
}

/// By its folders, or by having the files that the study named. One such file by itself is no
/// split.
bool has_splits(const datasets::Recordings& source, const datasets::RecordingsQuery& query) {
  const auto has = [&](Split split) { return std::ranges::count(source.given_splits, split) > 0; };
  const auto is_held_out = [](const datasets::Recording& one) {
    return split_named(*fs::path(one.file).begin()).value_or(Split::train) != Split::train;
  };
  return std::ranges::any_of(source.all, is_held_out) ||
         (has(Split::test) && (has(Split::validation) || query.validation.empty()));
}

/// The ends of the files would be no such split: the study trained on them.
void require_named_files(const datasets::Recordings& source, const datasets::RecordingsQuery& query,
                         Split split, const fs::path& data) {
  if (split == Split::train || std::ranges::count(source.given_splits, split) > 0) return;
  const datasets::Names& names = split == Split::test ? query.test : query.validation;
  if (!names.empty()) {
    throw Misuse("the model's {} split is {}, which {} does not have; pass --split all",
                 name_of(split), datasets::first_few(names, 5), data.string());
  }
  if (!query.validation.empty())
    throw Misuse("the model's study had no test split; pass --split validation or --split all");
}

}  // namespace

ChosenRows choose_rows(const Forecaster& forecaster, const RunnableModel& model,
                       const EvaluateRequest& request) {
  Json settings = model.description;
  settings.update(request.settings);
  const datasets::RecordingFormat format = settings;
  const datasets::RecordingsQuery query{
      .outputs = forecaster.output_names(),
      .inputs = forecaster.input_names(),
      .horizon = forecaster.columns().horizon,
      .validation = settings.value("validation", datasets::Names()),
      .test = settings.value("test", datasets::Names()),
      .needs_all_files = false};
  ChosenRows chosen{.source = datasets::read_recordings(request.data, query, format)};
  datasets::Recordings& source = chosen.source;
  if (const datasets::Names faults = datasets::check_recordings(source, format); !faults.empty())
    throw Error("{}", faults[0]);

  const bool takes_all = request.all || (!request.split && !has_splits(source, query));
  if (takes_all) std::ranges::fill(source.given_splits, Split::train);
  datasets::clear_shared_rows(source.all, source.given_splits, source.remarks);
  if (takes_all) {
    source.split_in_time(query.horizon, false);
    chosen.stretches = source.splits.at(Split::train);
  } else {
    const Split split = request.split.value_or(Split::test);
    require_named_files(source, query, split, request.data);
    source.split_in_time(query.horizon, request.split.has_value());
    chosen.split = name_of(split);
    if (!source.splits.contains(split))
      throw Misuse("{} has no {} split; pass --split all", request.data.string(), chosen.split);
    chosen.stretches = source.splits.at(split);
    if (!settings.contains("test") && !has_splits(source, query) &&
        source.all.front().file != source.all.back().file) {
      source.remarks.notes.emplace_back(
          "The model does not say whether its study named its test files, so each file is split in "
          "time. Export it again to have the study's split.");
    }
  }
  std::vector<bool> compared(source.all.size());
  for (const auto& [index, rows] : chosen.stretches) {
    if (!compared[index])
      compare_with_training(forecaster, model, source.all[index], source.remarks);
    compared[index] = true;
  }
  return chosen;
}

void compare_with_training(const Forecaster& forecaster, const RunnableModel& model,
                           const datasets::Recording& recording, datasets::Remarks& remarks) {
  const auto measures = model.description.value("measures", datasets::Measures());
  if (const auto conflict =
          recording.measures.conflict(recording.name, measures, "the model's training files"))
    throw Error("{}", *conflict);

  const Columns& columns = forecaster.columns();
  if (columns.clock && !recording.stamps.seconds_at(0)) {
    throw Error(
        "{} has no stamps with a date, from which {} takes the hour and the weekday; name their "
        "column with "
        "--time-column, or search with clock set to false",
        recording.name, model.name);
  }
  for (std::size_t column = 0; const auto& trained : training_spreads(columns, model.description)) {
    const std::string range = fmt::format("the {:.8g} to {:.8g} that the model was trained on",
                                          trained.low, trained.high);
    const std::string& name = columns.inputs[column].name;
    if (const auto rows = rows_far_outside(recording, column, trained); !rows.empty()) {
      remarks.warnings.push_back(
          {fmt::format("{} ({:.8g} in row {}{})", recording.name, recording.row(rows[0])[column],
                       rows[0] + 1,
                       rows.size() > 1 ? fmt::format(", and {} more rows", rows.size() - 1) : ""),
           fmt::format("{} lies far outside {}, so the forecasts may be far off", name, range)});
    } else if (datasets::Spread::of(recording, column).may_be_in_other_unit(trained)) {
      remarks.warnings.push_back(
          {recording.name, fmt::format("{} may be in another unit than {}", name, range)});
    }
    ++column;
  }
}

}  // namespace brood::series
