#include "datasets/tables/recordings/recordings.hpp"

#include <fmt/ranges.h>

#include <boost/algorithm/string/predicate.hpp>
#include <cmath>
#include <ranges>
#include <set>

#include "common/crypto.hpp"
#include "datasets/folders.hpp"
#include "datasets/tables/recordings/held_out.hpp"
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

bool is_text_file(const std::string& name) { return boost::iends_with(name, ".txt"); }

void choose_columns(Recordings& recordings, const fs::path& first_file,
                    const RecordingsQuery& query, const RecordingFormat& format) {
  require_distinct(query.outputs, "outputs");
  require_distinct(query.inputs, "inputs");
  const NumberColumns found = query.inputs.empty()
                                  ? number_columns_of(first_file, query.outputs, format)
                                  : NumberColumns{.numbers = query.inputs};
  recordings.columns = found.numbers;
  recordings.late_columns = found.late;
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

/// Where the last `count` rows of `ranges` begin, of those before `end`.
std::int64_t start_of_last_rows(const std::vector<RowRange>& ranges, std::int64_t end,
                                std::int64_t count) {
  for (const RowRange rows : ranges | std::views::reverse) {
    if (count == 0 || rows.begin >= end) continue;
    end = std::min(end, rows.end);
    const std::int64_t taken = std::min(count, end - rows.begin);
    end -= taken;
    count -= taken;
  }
  return end;
}

}  // namespace

std::size_t Recordings::position_of(const std::string& column) const {
  return std::ranges::find(columns, column_key(column), column_key) - columns.begin();
}

void Recordings::remove_input(std::size_t column, bool is_output) {
  const std::string name = columns[column];
  for (Recording& recording : all) {
    if (is_output) {
      recording.move_column_to_end(column);
    } else {
      recording.remove_column(column);
      recording.measures.units.erase(column_key(name));
    }
  }
  columns.erase(columns.begin() + static_cast<std::ptrdiff_t>(column));
  if (is_output) columns.push_back(name);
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
    const std::vector<RowRange> usable = recording.between_gaps({0, recording.rows()}, inputs);
    std::int64_t usable_rows = 0;
    for (const RowRange rows : usable) usable_rows += rows.size();
    const auto assign = [&](Split split, RowRange range) {
      std::vector<Stretch>& stretches = splits[split];
      const std::size_t before = stretches.size();
      for (const RowRange rows : recording.between_gaps(range, inputs)) {
        if (rows.size() > horizon) stretches.push_back({index, rows});
      }
      // The remarks tell of the rows that are left out, and other recordings may fill the split.
      if (stretches.size() > before || usable_rows < recording.rows()) return;
      throw Error(
          "{} has {} rows, too few{} for a horizon of {}{}", recording.name, recording.rows(),
          recording.rows_after_gaps.empty() && recording.run_starts.empty() ? ""
                                                                            : " between its gaps",
          horizon, range.size() < recording.rows() ? " once it is split" : "");
    };
    std::int64_t end = recording.rows();
    if (given_splits[index] == Split::train) {
      const auto rows = std::llround(held_out_share * static_cast<double>(usable_rows));
      for (const Split split : held_out) {
        const std::int64_t begin = start_of_last_rows(usable, end, rows);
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
  // With one late part, a resume takes any further one for a change.
  fingerprint.add_late_digest("the kind of data", Fingerprint::digest_of("recordings"));
  for (std::size_t index = 0; index < all.size(); ++index) {
    const Recording& recording = all[index];
    // A file that is given by itself may have any name.
    const std::string owner = is_folder        ? " of " + recording.name
                              : all.size() > 1 ? fmt::format(" of sensor {}", index + 1)
                                               : "";
    const bool is_late_file = is_folder && is_text_file(recording.file);
    const auto add = [&](const std::string& part, const std::string& digest, bool is_late) {
      is_late ? fingerprint.add_late_digest(part + owner, digest)
              : fingerprint.add_digest(part + owner, digest);
    };
    for (std::size_t column = 0; column < columns.size(); ++column) {
      add("column " + column_key(columns[column]), digest_of_column(recording, column),
          is_late_file || std::ranges::count(late_columns, columns[column]) > 0);
    }
    if (!recording.rows_after_gaps.empty()) {
      const std::string gaps = fmt::to_string(fmt::join(recording.rows_after_gaps, " "));
      add("the gaps", Fingerprint::digest_of(gaps), is_late_file);
    }
  }
  return fingerprint;
}

std::vector<fs::path> recording_files_in(const fs::path& path, const Names& wanted,
                                         Remarks& remarks) {
  if (!fs::is_directory(path)) return {path};
  std::vector<fs::path> files;
  std::vector<fs::path> other_texts;
  for (const std::string& name : find_files(path)) {
    if (is_text_file(name) && !is_table_of_readings(path / name, wanted)) {
      other_texts.push_back(path / name);
      remarks.left_out.push_back({name, "no table of these readings"});
    } else if (is_text_file(name) || boost::iends_with(name, ".csv") ||
               boost::iends_with(name, ".tsv")) {
      files.push_back(path / name);
    }
  }
  if (!files.empty()) return files;
  // Reading one of them tells the user what it lacks.
  if (!other_texts.empty()) return other_texts;
  throw Error("{} holds no .csv, .tsv or .txt file", path.string());
}

Recordings read_recordings(const fs::path& path, const RecordingsQuery& query,
                           const RecordingFormat& format) {
  Recordings recordings;
  const std::vector<fs::path> files = recording_files_in(path, query.outputs, recordings.remarks);
  recordings.is_folder = fs::is_directory(path);
  Names names;
  for (const fs::path& file : files)
    names.push_back(recordings.is_folder ? file.lexically_relative(path) : file.filename());
  HeldOut held_out(names, query);
  const std::vector<Split>& splits = held_out.splits_of_files();
  choose_columns(recordings, files[std::ranges::min_element(splits) - splits.begin()], query,
                 format);

  std::size_t numbers = 0;
  for (std::size_t file = 0; file < files.size(); ++file) {
    for (Recording& recording : read_recording_file(files[file], names[file], recordings.columns,
                                                    format, recordings.remarks)) {
      numbers += recording.values.size();
      held_out.add(std::move(recording), file, recordings);
    }
    if (numbers > max_numbers)
      throw Error("{} has more than {} numbers", path.string(), max_numbers);
  }
  if (query.needs_all_files) held_out.check(recordings);
  return recordings;
}

}  // namespace brood::datasets
