// A first look at a table of readings: how many rows it has, and what each column holds.
#pragma once

#include "datasets/tables/table.hpp"

namespace brood::datasets {

/// How many ticks a second has, if the number can be a Unix time of this century.
std::optional<double> unix_ticks(long double number);

/// Counts of cells, among rows that are spread over the table.
struct ColumnSurvey {
  bool is_mostly(int count) const { return 2 * count > filled; }
  /// More often than, say, the date of the last calibration.
  bool varies() const { return changes > 0 && 50 * changes >= filled; }

  /// Of 18.05.00 and its like, where not all cells can be dates too.
  bool has_dotted_times() const { return is_mostly(dotted_times) && dotted_times > dates; }

  int filled = 0;
  int numbers = 0;
  int switches = 0;        // Such as ON or False.
  int missing = 0;         // Such as NaN.
  int dotted_times = 0;    // Some of them are dates too.
  int dates = 0;           // With a time or without.
  int times = 0;           // With a date or without.
  int compact_stamps = 0;  // Numbers too, such as 20240201.
  int unix_times = 0;      // Numbers too: of this century, in seconds or their thousandths or less.
  int changes = 0;         // From one of those rows to the next.
  std::uint32_t last_hash = 0;
};

struct Survey {
  explicit Survey(const Table& table);

  /// Calls `visit` for each row that is a reading.
  void each_row(const Table& table, const std::function<void(const Table::Row&)>& visit) const;

  std::size_t rows = 0;  // Without the sums that a spreadsheet may have below them.
  std::vector<ColumnSurvey> columns;
};

}  // namespace brood::datasets
