#include "datasets/tables/recordings/recording_file.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "datasets/folders.hpp"
#include "datasets/tables/recordings/missing_codes.hpp"
#include "datasets/tables/recordings/spread.hpp"
#include "datasets/tables/stamps/runs.hpp"
#include "datasets/tables/stamps/time_steps.hpp"

namespace brood::datasets {
namespace {

constexpr std::size_t max_sensors = 10'000;
/// With fewer rows for each of its values, a column called `id` numbers rows and not sensors.
constexpr std::size_t min_rows_of_sensor = 5;

bool names_a_sensor(const std::string& column, bool holds_numbers) {
  static const std::set<std::string> things{"",       "device", "entity", "item",   "machine",
                                            "node",   "robot",  "sensor", "series", "station",
                                            "symbol", "ticker", "unique", "unit"};
  const std::string name = plain_name(column);
  if (name.ends_with("id")) return things.contains(name.substr(0, name.size() - 2));
  if (holds_numbers || name.empty()) return false;
  return things.contains(name.ends_with("name") ? name.substr(0, name.size() - 4) : name);
}

/// A table, and which of its columns tell the time and the sensor.
class RecordingTable {
 public:
  RecordingTable(const fs::path& file, const Names& wanted, const RecordingFormat& format)
      : table(file, {wanted.begin(), wanted.end()}), survey(table), wanted_(wanted.size()) {
    if (survey.rows == 0) throw Error("{} has no rows below its header", file.string());
    if (format.time_column == "auto") {
      time = TimeColumns::find(table, survey, wanted_);
    } else if (format.time_column != "none") {
      time = TimeColumns::at(table, survey, position_of(format.time_column, "time_column"));
    }
    if (format.sensor_column == "auto") {
      if (!has_several_sensors_in(format.known_sensor_column)) find_sensors();
    } else if (format.sensor_column != "none" &&
               !count_sensors(position_of(format.sensor_column, "sensor_column"), max_sensors)) {
      throw Error("{} has more than {} sensors", file.string(), max_sensors);
    }
    if (!sensor_column) rows_by_sensor = {{"", survey.rows}};
  }

  const Table table;
  const Survey survey;
  std::optional<TimeColumns> time;
  std::optional<std::size_t> sensor_column;
  std::map<std::string, std::size_t, std::less<>> rows_by_sensor;

 private:
  std::size_t position_of(const std::string& name, std::string_view setting) const {
    const auto found = std::ranges::find(table.names(), column_key(name), column_key);
    if (found != table.names().end()) return found - table.names().begin();
    throw Error("{} has no column {}, which the problem's {} names", table.file().string(), name,
                setting);
  }

  bool has_several_sensors_in(const std::string& name) {
    const auto found = std::ranges::find(table.names(), column_key(name), column_key);
    return !name.empty() && found != table.names().end() &&
           count_sensors(found - table.names().begin(), max_sensors) && rows_by_sensor.size() > 1;
  }

  /// A column that names one sensor is kept too, as a later file may have several in it.
  void find_sensors() {
    std::set<std::string> tried;
    std::optional<std::size_t> of_one_sensor;
    for (std::size_t column = wanted_; column < survey.columns.size(); ++column) {
      const ColumnSurvey& holds = survey.columns[column];
      const std::string& name = table.names()[column];
      if (!names_a_sensor(name, holds.is_mostly(holds.numbers)) ||
          !tried.insert(plain_name(name)).second ||
          !count_sensors(column, std::min(max_sensors, survey.rows / min_rows_of_sensor)))
        continue;
      if (rows_by_sensor.size() > 1) return;
      if (!of_one_sensor) of_one_sensor = column;
    }
    sensor_column.reset();
    if (of_one_sensor) count_sensors(*of_one_sensor, 1);
  }

  /// False if the column has more than `most` values.
  bool count_sensors(std::size_t column, std::size_t most) {
    sensor_column = column;
    rows_by_sensor.clear();
    survey.each_row(table, [&](const Table::Row& row) {
      if (rows_by_sensor.size() <= most) ++rows_by_sensor[std::string(row.text(column))];
    });
    return rows_by_sensor.size() <= most;
  }

  std::size_t wanted_;
};

Notation notation_of(const RecordingTable& source, std::size_t columns,
                     const RecordingFormat& format) {
  Notation notation(format.decimal_mark);
  std::size_t rows_left = source.survey.rows;
  for (const Table::Row& row : source.table) {
    if (notation.is_known() || rows_left-- == 0) break;
    for (std::size_t column = 0; column < columns; ++column)
      notation.learn(row.text(column), [&] { return row.place(); });
  }
  return notation;
}

double reading_in(const Table& table, const Table::Row& row, std::size_t column,
                  const Notation& notation, const MissingCodes& codes) {
  const std::string_view text = row.text(column);
  const auto value = notation.read(text);
  if (codes.has(text, value) || (!value && marks_missing_value(text))) return NAN;
  if (value && std::abs(*value) <= 1e30) return *value;
  if (const auto position = switch_in(text)) return *position;
  throw Error(
      "{}, column {}: \"{:.60}\" is no number like 1234{}5, within ±1e30; if it stands for no "
      "reading, add it to missing",
      row.place(), table.names()[column], text, notation.decimal_mark());
}

void remark_on_file(const RecordingTable& source, const std::string& name, Remarks& remarks) {
  for (const std::size_t line : source.table.lines_of_units())
    remarks.warnings.push_back({fmt::format("{}, line {}", name, line), "taken for units"});
  if (source.rows_by_sensor.size() > 1) {
    remarks.warnings.push_back(
        {name, fmt::format("read as one recording for each {}",
                           source.table.names()[source.sensor_column.value_or(0)])});
  }
  if (!source.time && std::ranges::any_of(source.table.names(), names_a_time))
    remarks.warnings.push_back({name, "time stamps not checked; rows are taken as they come"});
}

void remark_on_cuts(const Recording& recording, const Names& columns, Remarks& remarks) {
  const auto remark = [&](const std::vector<std::int64_t>& rows, std::string_view places,
                          const char* reason) {
    if (rows.empty()) return;
    remarks.warnings.push_back(
        {fmt::format(
             "{} after row {}{}", recording.name, rows[0],
             rows.size() > 1 ? fmt::format(" and at {} more {}", rows.size() - 1, places) : ""),
         reason});
  };
  remark(recording.rows_after_gaps, "gaps", "cut where rows are missing");
  remark(recording.run_starts, "rows", "cut where another run starts");
  Names counts;
  for (std::size_t column = 0; column < columns.size(); ++column) {
    const auto count = recording.rows() - std::llround(Spread::of(recording, column).count);
    if (count > 0) counts.push_back(fmt::format("{} of {}", count, columns[column]));
  }
  if (counts.empty()) return;
  remarks.warnings.push_back(
      {fmt::format("{} ({})", recording.name, first_few(counts, 5)),
       fmt::format("readings are missing; an input holds its value for {} rows, and then is a gap",
                   held_rows)});
}

/// Runs that no column names are numbered from 1.
void name_runs(Recording& recording, const RunFinder& finder) {
  if (recording.run_starts.empty()) return;
  for (std::size_t index = 0; index <= recording.run_starts.size(); ++index) {
    const std::string name = finder.name_at(recording.run(index).begin);
    recording.run_names.push_back(name.empty() ? std::to_string(index + 1) : name);
  }
}

}  // namespace

NumberColumns number_columns_of(const fs::path& file, const Names& wanted,
                                const RecordingFormat& format) {
  const RecordingTable source(file, wanted, format);
  NumberColumns columns;
  for (std::size_t column = 0; column < source.survey.columns.size(); ++column) {
    const std::string& name = source.table.names()[column];
    const ColumnSurvey& holds = source.survey.columns[column];
    const bool is_label = names_a_time(name) || plain_name(name) == "index" ||
                          names_a_sensor(name, true) || column == source.sensor_column ||
                          (source.time && source.time->has_stamps_in(column));
    if (column < wanted.size() || (!name.empty() && holds.is_mostly(holds.numbers) && !is_label)) {
      columns.numbers.push_back(name);
    } else if (!name.empty() && !is_label && holds.numbers + holds.switches > 0 &&
               holds.numbers + holds.switches + holds.missing == holds.filled) {
      columns.numbers.push_back(name);
      columns.late.push_back(name);
    } else if (!name.empty()) {
      columns.others.push_back(name);
    }
  }
  return columns;
}

bool is_table_of_readings(const fs::path& file, const Names& wanted) try {
  const Table table(file, {wanted.begin(), wanted.end()});
  const Survey survey(table);
  return survey.rows > 1 && std::ranges::any_of(survey.columns, [](const ColumnSurvey& holds) {
           return holds.numbers > 1 && holds.is_mostly(holds.numbers + holds.missing);
         });
} catch (const Error&) {
  return false;
}

std::vector<Recording> read_recording_file(const fs::path& file, const std::string& name,
                                           const Names& columns, const RecordingFormat& format,
                                           Remarks& remarks) {
  const RecordingTable source(file, columns, format);
  const Notation notation = notation_of(source, columns.size(), format);
  remark_on_file(source, name, remarks);

  std::vector<MissingCodes> codes;
  Measures measures;
  for (std::size_t column = 0; column < columns.size(); ++column) {
    codes.emplace_back(format.missing, columns[column]);
    if (std::string unit = source.table.unit_of(column); !unit.empty())
      measures.units[column_key(columns[column])] = std::move(unit);
  }

  const bool newest_first = source.time && source.time->runs_backwards(source.table, source.survey);
  std::vector<Recording> recordings;
  std::vector<TimeSteps> steps;
  std::vector<RunFinder> runs;
  if (format.time_column != "none")
    runs.assign(source.rows_by_sensor.size(),
                {source.table, source.survey, source.time.has_value()});
  std::map<std::string_view, std::size_t> index_of_sensor;
  for (const auto& [sensor, rows] : source.rows_by_sensor) {
    index_of_sensor[sensor] = recordings.size();
    recordings.push_back(
        {.name = source.rows_by_sensor.size() > 1 ? fmt::format("{}#{}", name, sensor) : name,
         .file = name,
         .sensor_column = source.sensor_column ? source.table.names()[*source.sensor_column] : "",
         .columns = std::ssize(columns),
         .measures = measures});
    // A number and its separator take two bytes, so rows that are cut short reserve no more.
    recordings.back().values.reserve(std::min(rows * columns.size(), fs::file_size(file) / 2));
    if (source.time) steps.emplace_back(*source.time, newest_first);
  }

  source.survey.each_row(source.table, [&](const Table::Row& row) {
    const std::size_t index =
        source.sensor_column ? index_of_sensor.at(row.text(*source.sensor_column)) : 0;
    Recording& recording = recordings[index];
    // Without stamps, nothing tells that an empty row is no missing reading.
    if (!source.time && row.follows_empty_row() && recording.rows() > 0)
      recording.rows_after_gaps.push_back(recording.rows());
    for (std::size_t column = 0; column < columns.size(); ++column)
      recording.values.push_back(reading_in(source.table, row, column, notation, codes[column]));
    if (source.time) steps[index].add(row);
    if (!runs.empty()) runs[index].add(row);
  });

  for (std::size_t index = 0; index < recordings.size(); ++index) {
    Recording& recording = recordings[index];
    if (!runs.empty()) recording.run_starts = runs[index].starts();
    if (source.time) {
      recording.rows_after_gaps = steps[index].rows_after_gaps(recording.name);
      recording.measures.rate = steps[index].rate();
      recording.dates = steps[index].dates();
      std::vector<std::int64_t> starts;
      std::ranges::set_union(recording.run_starts, steps[index].run_starts(),
                             std::back_inserter(starts));
      recording.run_starts = std::move(starts);
      recording.stamps = steps[index].take_stamps();
    }
    if (!runs.empty()) name_runs(recording, runs[index]);
    if (newest_first) recording.reverse();
    remark_on_cuts(recording, columns, remarks);
  }
  if (newest_first)
    remarks.warnings.push_back({name, "the newest row is first, so rows are counted from the end"});
  return recordings;
}

}  // namespace brood::datasets
