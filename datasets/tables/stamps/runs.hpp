// Tells several runs in one recording apart: by a counter that starts again, or by a column that
// names each run.
#pragma once

#include <map>

#include "datasets/tables/stamps/survey.hpp"

namespace brood::datasets {

/// A counter that starts again sooner tells a phase or is out of order, and ends no run.
constexpr std::int64_t min_rows_of_run = 8;

/// Whether a counter that ran from `first` to `last` is back near its start with `now`.
inline bool starts_anew(long double first, long double last, long double now) {
  return now < last && now <= first + (last - first) / 10;
}

class RunFinder {
 public:
  /// A file that has stamps needs no counter: the stamps tell whether time went on.
  RunFinder(const Table& table, const Survey& survey, bool has_stamps);

  void add(const Table::Row& row);
  /// The first row of each run but the first, counted from 0.
  std::vector<std::int64_t> starts() const;
  /// What a column such as `run` calls the run that has this row. Empty if no column does.
  std::string name_at(std::int64_t row) const;

 private:
  struct Candidate {
    enum class Kind { counter, calendar, name };

    std::size_t column;
    Kind kind;
    std::vector<double> values = {};                 // For names, their hashes.
    std::map<std::int64_t, std::string> names = {};  // By the row where each begins.
  };

  std::vector<Candidate> candidates_;
};

}  // namespace brood::datasets
