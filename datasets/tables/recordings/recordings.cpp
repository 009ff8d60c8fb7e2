#include "datasets/tables/recordings/recordings.hpp"

#include <fmt/ranges.h>

#include <boost/algorithm/string/predicate.hpp>
#include <cmath>
#include <set>

#include "common/crypto.hpp"
#include "datasets/folders.hpp"
#include "datasets/tables/table.hpp"

namespace brood::datasets {
namespace {

constexpr std::size_t max_inputs = 256;
constexpr std::size_t max_numbers = 100'000'000;
/// Of each training recording, where the user names no file for the validation or the test.
constexpr double held_out_share = 0.15;

void require_distinct(const Names& names, std::string_view setting) {
  std::set<std::string> seen;
  for (const std::string& name : names) {
    if (!seen.insert(column_key(name)).second) throw Misuse("{} names {} twice", setting, name);
  }
}

std::vector<Split> splits_of_files(const Names& files, const RecordingsQuery& query) {
  std::vector<Split> splits;
  std::map<std::string, std::size_t> positions;
  for (const std::string& file : files) {
    positions.emplace(column_key(file), splits.size());
    splits.push_back(split_named(*fs::path(file).begin()).value_or(Split::train));
  }
  std::set<std::size_t> named;
  const auto assign = [&](const Names& names, Split split, std::string_view setting) {
    for (const std::string& name : names) {
      auto file = positions.find(column_key(name));
      if (file == positions.end()) file = positions.find(column_key(name + ".csv"));
      if (file == positions.end() && !query.needs_all_files) continue;
      if (file == positions.end()) {
        throw Misuse("{} names {}, but the files are {:.400}", setting, name,
                     fmt::to_string(fmt::join(files, ", ")));
      }
      if (!named.insert(file->second).second)
        throw Misuse("{} is named twice for the validation and the test", name);
      splits[file->second] = split;
    }
  };
  assign(query.validation, Split::validation, "validation");
  assign(query.test, Split::test, "test");
  if (query.needs_all_files && std::ranges::count(splits, Split::train) == 0)
    throw Misuse("no file is left to train on");
  return splits;
}

void choose_columns(Recordings& recordings, const fs::path& first_file,
                    const RecordingsQuery& query, const RecordingFormat& format) {
  require_distinct(query.outputs, "outputs");
  require_distinct(query.inputs, "inputs");
  const NumberColumns found = query.inputs.empty()
                                  ? number_columns_of(first_file, query.outputs, format)
                                  : NumberColumns{.numbers = query.inputs, .others = {}};
  recordings.columns = found.numbers;
  recordings.inputs = found.numbers.size();
  if (recordings.inputs == 0) throw Error("{} has no column of numbers", first_file.string());
  if (recordings.inputs > max_inputs) {
    throw Misuse("there are {} inputs; name at most {} in the problem's inputs", recordings.inputs,
                 max_inputs);
  }
  for (const std::string& output : query.outputs) {
    if (recordings.position_of(output) == recordings.columns.size())
      recordings.columns.push_back(output);
  }
  if (!found.others.empty()) {
    recordings.remarks.notes.push_back(
        fmt::format("Left out, as they hold times, names or no numbers: {:.2000}.",
                    fmt::to_string(fmt::join(found.others, ", "))));
  }
}

std::string digest_of_column(const Recording& recording, std::size_t column) {
  Sha256 hash;
  for (std::int64_t row = 0; row < recording.rows(); ++row) {
    const double value = recording.row(row)[column] + 0.0;  // -0 becomes 0.
    hash.add({reinterpret_cast<const char*>(&value), sizeof value});
  }
  return Fingerprint::digest_of(hash.finish());
}

/// Where the last `count` complete rows before `end` begin.
std::int64_t start_of_last_rows(const Recording& recording, std::int64_t end, std::int64_t count) {
  while (count > 0 && end > 0) count -= recording.is_complete(--end) ? 1 : 0;
  return end;
}

}  // namespace

std::size_t Recordings::position_of(const std::string& column) const {
  return std::ranges::find(columns, column_key(column), column_key) - columns.begin();
}

void Recordings::remove_input(std::size_t column) {
  for (Recording& recording : all) {
    recording.remove_column(column);
    recording.measures.units.erase(column_key(columns[column]));
  }
  columns.erase(columns.begin() + static_cast<std::ptrdiff_t>(column));
  --inputs;
}

/// Neighbouring rows are near copies, so a split takes the end of a recording, in one piece.
void Recordings::split_in_time(int horizon, bool completes) {
  splits.clear();
  const std::set<Split> given(given_splits.begin(), given_splits.end());
  std::vector<Split> held_out;
  if (completes && given == std::set{Split::train}) held_out.push_back(Split::test);
  if (completes && !given.contains(Split::validation)) held_out.push_back(Split::validation);

  for (std::size_t index = 0; index < all.size(); ++index) {
    const Recording& recording = all[index];
    std::int64_t complete_rows = 0;
    for (const RowRange rows : recording.between_gaps({0, recording.rows()}))
      complete_rows += rows.size();
    const auto assign = [&](Split split, RowRange range) {
      std::vector<Stretch>& stretches = splits[split];
      const std::size_t before = stretches.size();
      for (const RowRange rows : recording.between_gaps(range)) {
        if (rows.size() > horizon) stretches.push_back({index, rows});
      }
      // The remarks tell of the rows that are left out, and other recordings may fill the split.
      if (stretches.size() > before || complete_rows < recording.rows()) return;
      throw Error(
          "{} has {} rows, too few{} for a horizon of {}{}", recording.name, recording.rows(),
          recording.rows_after_gaps.empty() && recording.run_starts.empty() ? ""
                                                                            : " between its gaps",
          horizon, range.size() < recording.rows() ? " once it is split" : "");
    };
    std::int64_t end = recording.rows();
    if (given_splits[index] == Split::train) {
      const auto rows = std::llround(held_out_share * static_cast<double>(complete_rows));
      for (const Split split : held_out) {
        const std::int64_t begin = start_of_last_rows(recording, end, rows);
        assign(split, {begin, end});
        end = begin;
      }
    }
    assign(given_splits[index], {0, end});
  }
  for (const auto& [split, stretches] : splits) {
    if (!stretches.empty()) continue;
    throw Error("too few rows are left for the {} split, with a horizon of {}. {}", name_of(split),
                horizon, remarks.as_paragraph());
  }
}

Measures Recordings::measures() const {
  Measures known;
  for (const Recording& recording : all) known.complete(recording.measures);
  return known;
}

Fingerprint Recordings::fingerprint() const {
  Fingerprint fingerprint;
  for (std::size_t index = 0; index < all.size(); ++index) {
    const Recording& recording = all[index];
    // A file that is given by itself may have any name.
    const std::string owner = is_folder        ? " of " + recording.name
                              : all.size() > 1 ? fmt::format(" of sensor {}", index + 1)
                                               : "";
    for (std::size_t column = 0; column < columns.size(); ++column) {
      fingerprint.add_digest("column " + column_key(columns[column]) + owner,
                             digest_of_column(recording, column));
    }
    if (!recording.rows_after_gaps.empty())
      fingerprint.add("the gaps" + owner,
                      fmt::to_string(fmt::join(recording.rows_after_gaps, " ")));
  }
  return fingerprint;
}

Audit Recordings::audit() const {
  Audit audit{.remarks = remarks};
  for (const auto& [split, stretches] : splits) {
    std::size_t rows = 0;
    for (const Stretch& stretch : stretches) {
      rows += stretch.rows.size();
      audit.of(split).files.push_back(fmt::format("{}, rows {} to {}", all[stretch.recording].name,
                                                  stretch.rows.begin + 1, stretch.rows.end));
    }
    audit.of(split).counts.push_back({.name = "rows", .count = rows});
  }
  return audit;
}

std::vector<fs::path> recording_files_in(const fs::path& path) {
  if (!fs::is_directory(path)) return {path};
  std::vector<fs::path> files;
  for (const std::string& name : find_files(path)) {
    if (boost::iends_with(name, ".csv") || boost::iends_with(name, ".tsv"))
      files.push_back(path / name);
  }
  if (files.empty()) throw Error("{} holds no .csv or .tsv file", path.string());
  return files;
}

Recordings read_recordings(const fs::path& path, const RecordingsQuery& query,
                           const RecordingFormat& format) {
  const std::vector<fs::path> files = recording_files_in(path);
  Recordings recordings;
  recordings.is_folder = fs::is_directory(path);
  Names names;
  for (const fs::path& file : files)
    names.push_back(recordings.is_folder ? file.lexically_relative(path) : file.filename());
  const std::vector<Split> splits = splits_of_files(names, query);
  choose_columns(recordings, files[std::ranges::min_element(splits) - splits.begin()], query,
                 format);

  std::size_t numbers = 0;
  for (std::size_t file = 0; file < files.size(); ++file) {
    for (Recording& recording : read_recording_file(files[file], names[file], recordings.columns,
                                                    format, recordings.remarks)) {
      numbers += recording.values.size();
      recordings.all.push_back(std::move(recording));
      recordings.given_splits.push_back(splits[file]);
    }
    if (numbers > max_numbers)
      throw Error("{} has more than {} numbers", path.string(), max_numbers);
  }
  return recordings;
}

}  // namespace brood::datasets
