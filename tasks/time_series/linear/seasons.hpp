// What of the past and of the clock is offered to the linear fit and to graphs.
#pragma once

#include "tasks/time_series/linear/ridge.hpp"

namespace brood::series {

class Seasons {
 public:
  /// Finds the periods of each output. With `may_use_clock`, it offers the hours and the days if
  /// all recordings have dates, and the training rows have enough of either.
  Seasons(const datasets::Recordings& source, const Columns& columns, bool may_use_clock);

  const std::vector<int>& periods(std::size_t output) const { return periods_[output]; }
  bool offers_clock() const { return has_hours_ || has_days_; }
  /// Whether some period is a day or a week.
  bool follows_calendar() const;
  /// A sentence for the user.
  std::string describe() const;
  /// How many rows ago the latest known value lies, of those that are whole periods before the
  /// forecast row.
  int delay_of_season(int period) const;

  /// The likeliest first.
  std::vector<Regressors> regressors(std::size_t output) const;
  /// Not yet scaled.
  std::vector<Columns::Derived> inputs_for_graphs(bool with_clock) const;

 private:
  /// How many of these periods the past may span.
  int repeats_of(int period) const;
  /// The mean, over the last `repeats` periods, of how far the value `from` rows before the current
  /// row's like lay above that.
  Filter mean_over_periods(int input, int period, int repeats, int from) const;
  Regressors profile_of(int input, int period) const;
  Regressors seasons_of(int input, std::span<const int> periods, int most_repeats) const;
  std::string name_of_period(int period) const;

  const Columns& columns_;
  datasets::Rate rate_;
  std::int64_t training_rows_ = 0;
  std::vector<std::vector<int>> periods_;
  bool has_hours_ = false;
  bool has_days_ = false;
};

}  // namespace brood::series
