#include "datasets/tables/recordings/checks.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "datasets/tables/recordings/missing_codes.hpp"
#include "datasets/tables/recordings/shared_rows.hpp"
#include "datasets/tables/recordings/spread.hpp"
#include "datasets/tables/table.hpp"

namespace brood::datasets {
namespace {

std::optional<std::string> conflict_of_measures(const std::vector<Recording>& recordings) {
  std::vector<const Recording*> first_to_tell;  // Of the rate, or of some unit.
  Measures known;
  for (const Recording& recording : recordings) {
    for (const Recording* other : first_to_tell) {
      if (auto conflict = recording.measures.conflict(recording.name, other->measures, other->name))
        return conflict;
    }
    const auto told = std::pair(known.rate.is_known(), known.units.size());
    known.complete(recording.measures);
    if (told != std::pair(known.rate.is_known(), known.units.size()))
      first_to_tell.push_back(&recording);
  }
  return std::nullopt;
}

/// The sensors within one file often differ in scale, so only whole files are compared.
void remark_on_units(Recordings& recordings) {
  const Recording& longest = *std::ranges::max_element(recordings.all, {}, &Recording::rows);
  if (longest.name != longest.file || recordings.all.size() == 1) return;
  for (std::size_t column = 0; column < recordings.columns.size(); ++column) {
    const Spread usual = Spread::of(longest, column);
    for (const Recording& other : recordings.all) {
      if (other.name != other.file || !Spread::of(other, column).may_be_in_other_unit(usual))
        continue;
      recordings.remarks.warnings.push_back(
          {other.name,
           fmt::format("{} may be in another unit than in {}, where it lies from {:.6g} "
                       "to {:.6g}",
                       recordings.columns[column], longest.name, usual.low, usual.high)});
    }
  }
}

/// The last input stays. `is_useless` takes a column, and whether that is an output too.
void leave_out_inputs(Recordings& recordings, const Names& outputs, std::string_view reason,
                      const std::function<bool(std::size_t, bool)>& is_useless) {
  Names left_out;
  for (std::size_t column = recordings.inputs; column-- > 0 && recordings.inputs > 1;) {
    const std::string name = recordings.columns[column];
    const bool is_output = std::ranges::count(outputs, column_key(name), column_key) > 0;
    if (!is_useless(column, is_output)) continue;
    left_out.insert(left_out.begin(), is_output ? name + " as an input" : name);
    recordings.remove_input(column, is_output);
  }
  if (left_out.empty()) return;
  recordings.remarks.notes.push_back(
      fmt::format("Left out, as they {}: {}.", reason, fmt::join(left_out, ", ")));
}

}  // namespace

Names check_recordings(Recordings& recordings, const RecordingFormat& format) {
  Names faults;
  const std::vector<LikelyCode> codes = likely_codes(recordings.all, recordings.columns);
  if (!codes.empty()) {
    std::set<double> values;
    for (const LikelyCode& code : codes) values.insert(code.value);
    if (format.missing == RecordingFormat().missing) {
      faults.push_back(fmt::format("{}; set missing to [{}], or to none if these are readings",
                                   codes[0].sentence, fmt::join(values, ", ")));
    } else {
      recordings.remarks.notes.push_back(
          fmt::format("Check {}. It is taken for a reading, as missing does not name {}.",
                      codes[0].sentence, fmt::join(values, " or ")));
    }
  }
  if (auto conflict = conflict_of_measures(recordings.all)) faults.push_back(std::move(*conflict));
  if (faults.empty()) remark_on_units(recordings);
  return faults;
}

void prepare_for_training(Recordings& recordings, const RecordingsQuery& query) {
  leave_out_inputs(recordings, query.outputs, "are mostly missing", [&](std::size_t column, bool) {
    double balance = 0;
    for (const Recording& one : recordings.all)
      balance += 2 * Spread::of(one, column).count - static_cast<double>(one.rows());
    return balance < 0;
  });
  clear_shared_rows(recordings.all, recordings.given_splits, recordings.remarks);
  recordings.split_in_time(query.horizon, true);

  const std::size_t inputs = recordings.inputs;
  leave_out_inputs(recordings, query.outputs, "never change in training",
                   [&](std::size_t column, bool is_output) {
                     Spread spread;
                     for (const auto& [index, rows] : recordings.splits.at(Split::train)) {
                       for (std::int64_t row = rows.begin; row + query.horizon < rows.end; ++row)
                         spread.add(recordings.all[index].row(row)[column]);
                     }
                     return !is_output && spread.is_constant();
                   });
  // Rows that lacked only those inputs are complete now.
  if (recordings.inputs < inputs) recordings.split_in_time(query.horizon, true);

  Names& notes = recordings.remarks.notes;
  notes.insert(
      notes.begin(),
      fmt::format("Inputs: {}.",
                  fmt::join(std::span(recordings.columns).first(recordings.inputs), ", ")));
}

}  // namespace brood::datasets
