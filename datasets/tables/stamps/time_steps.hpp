// Checks that the stamps of one recording go evenly in one direction, and finds where rows are
// missing. Rows are counted in the file's order.
#pragma once

#include "datasets/tables/stamps/stamps.hpp"
#include "datasets/tables/stamps/time_columns.hpp"

namespace brood::datasets {

class TimeSteps {
 public:
  TimeSteps(const TimeColumns& columns, bool newest_first)
      : columns_(&columns), direction_(newest_first ? -1 : 1) {}

  /// Throws unless the row has a stamp that goes on from the last one, or a plain number that
  /// starts a new run.
  void add(const Table::Row& row);

  /// The rows, counted from 0, that follow a step half again as long as the usual one. A weekend is
  /// none where no row lies in one. Throws if the steps are uneven, naming `recording`.
  std::vector<std::int64_t> rows_after_gaps(std::string_view recording) const;
  /// The rows at which the stamps start again.
  const std::vector<std::int64_t>& run_starts() const { return run_starts_; }
  /// Unknown if there are too few rows to tell a gap from the usual step.
  Rate rate() const;
  /// The first and the last stamp in seconds since 1970, if the stamps tell the date.
  std::optional<std::pair<double, double>> dates() const;

  Stamps take_stamps();

 private:
  float usual_step() const;
  bool starts_run(const Instant& last, const Instant& now) const;

  const TimeColumns* columns_;
  int direction_;
  Stamps stamps_;
  std::optional<Instant> last_;
  long double first_time_ = 0;  // Of the latest run.
  std::vector<std::int64_t> run_starts_;
  std::size_t last_line_ = 0;
  std::vector<float> steps_;
  std::vector<bool> spans_weekend_;  // For each step: from a Friday to a Monday.
  bool has_row_on_weekend_ = false;
};

}  // namespace brood::datasets
