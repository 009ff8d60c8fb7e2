// Finds the columns that tell when each reading was taken, and reads them.
#pragma once

#include "datasets/tables/dates.hpp"
#include "datasets/tables/stamps/survey.hpp"

namespace brood::datasets {

/// When a reading was taken.
struct Instant {
  long double time = 0;         // In seconds, or in the unit of a column of plain numbers.
  std::optional<Day> day = {};  // As it is written, whatever the zone.
  double period = 0;            // After which a time without a date starts again; else 0.
  int zone_seconds = 0;         // What was taken off the written time.
  bool tells_zone = false;
};

/// Its words in lower case, up to a unit in brackets: `header.stampSec [s]` has three.
std::vector<std::string> words_of_name(std::string_view name);
/// A column of numbers with such a name may count rows or time, or be a reading.
bool may_name_a_counter(std::string_view name);
/// Such as Date, `timestamp_ms` or `Time (s)`.
bool names_a_time(std::string_view column);

class TimeColumns {
 public:
  enum class Kind {
    stamp,
    compact_stamp,
    dotted_time,
    spreadsheet_day,
    number,
    year,
    month,
    day,
    count
  };
  struct Part {
    std::size_t column;
    Kind kind;
    double seconds = 1;  // That one of a `count` lasts.
  };

  /// Empty if no column tells the time. The first `values` columns hold what is forecast, or from
  /// what, so that their names prove nothing: a lap's Time is no stamp.
  static std::optional<TimeColumns> find(const Table& table, const Survey& survey,
                                         std::size_t values);
  /// Throws if the column holds no stamps.
  static TimeColumns at(const Table& table, const Survey& survey, std::size_t column);

  /// Empty if the row has no stamp that makes sense.
  std::optional<Instant> read(const Table::Row& row) const;

  /// Whether far more of the first steps go back in time than forwards.
  bool runs_backwards(const Table& table, const Survey& survey) const;

  /// False for a part such as the month or the hour, which is of use as an input.
  bool has_stamps_in(std::size_t column) const;
  /// For messages: the columns' names, and their cells in a row.
  const std::string& name() const { return name_; }
  std::string text(const Table::Row& row) const;

 private:
  TimeColumns(const Table& table, const Survey& survey, std::vector<Part> parts);

  void learn_date_order(const Table& table, const Survey& survey);
  void learn_notation(const Table& table, const Survey& survey);
  std::optional<long double> number_of(std::string_view cell) const;

  std::vector<Part> parts_;
  std::string name_;
  DateOrder order_ = DateOrder::day_first;
  Notation notation_;
};

}  // namespace brood::datasets
