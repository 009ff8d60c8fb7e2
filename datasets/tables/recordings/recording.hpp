// The readings of one sensor in one file, as a value.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "datasets/tables/stamps/stamps.hpp"

namespace brood::datasets {

using Names = std::vector<std::string>;

/// For so many rows, an input that is missing holds its last value. After that it is a gap.
constexpr int held_rows = 5;

/// The rows from `begin` up to `end`, counted from 0.
struct RowRange {
  std::int64_t size() const { return end - begin; }

  std::int64_t begin = 0;
  std::int64_t end = 0;
};

/// What must agree between the files that train one model, and the files that it runs on.
struct Measures {
  /// A sentence, if `name`, which has these measures, conflicts with `other_name`.
  std::optional<std::string> conflict(std::string_view name, const Measures& other,
                                      std::string_view other_name) const;
  /// Takes from `other` what is unknown here.
  void complete(const Measures& other);

  Rate rate = {};
  /// From the row below the header, by `column_key`.
  std::map<std::string, std::string> units = {};
  NLOHMANN_DEFINE_TYPE_INTRUSIVE_WITH_DEFAULT(Measures, rate, units)
};

/// The oldest row comes first. A missing reading is a NaN.
struct Recording {
  std::int64_t rows() const { return std::ssize(values) / columns; }
  std::span<const double> row(std::int64_t index) const {
    return std::span(values).subspan(index * columns, columns);
  }
  bool is_complete(std::int64_t index) const;
  /// The rows around this one, up to a gap in time or another run on either side.
  RowRange unbroken_around(std::int64_t index) const;
  /// Those rows of a range that have a reading or a held one in each of the first `inputs`
  /// columns, cut at each gap in time and start of a run.
  std::vector<RowRange> between_gaps(RowRange range, std::size_t inputs) const;
  RowRange run(std::size_t index) const;

  /// Makes them a gap.
  void clear(RowRange range);
  void remove_column(std::size_t column);
  void move_column_to_end(std::size_t column);
  /// Puts the last row first.
  void reverse();
  /// A recording of only those runs for which `takes` holds true.
  Recording of_runs(const std::vector<bool>& takes) const;

  std::string name;  // The file's, and `#` and the sensor's if it has several.
  std::string file = {};
  std::string sensor_column = {};  // Empty if the file has none.
  std::int64_t columns = 1;
  std::vector<double> values = {};
  std::vector<std::int64_t> rows_after_gaps = {};
  std::vector<std::int64_t> run_starts = {};  // Of all runs but the first.
  Names run_names = {};                       // Of all runs, if there are several.
  Stamps stamps = {};
  Measures measures = {};
  /// The first and the last stamp in seconds since 1970, if the stamps tell the date.
  std::optional<std::pair<double, double>> dates = {};
};

}  // namespace brood::datasets
