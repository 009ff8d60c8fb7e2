// When each row of a recording was taken, and when the rows after it will be.
#pragma once

#include <optional>
#include <vector>

#include "datasets/tables/stamps/rate.hpp"

namespace brood::datasets {

struct Stamps {
  enum class Form { number, time_of_day, date };

  bool empty() const { return times.empty(); }
  /// Since 1970 began on the logger's own clock, if the stamps tell the date. Unix time is in UTC.
  std::optional<double> seconds_at(std::int64_t row) const;
  /// The stamp that lies `steps` steps of `rate` after a row: in ISO 8601, or as the file's plain
  /// number. Empty if that needs a rate and none is known.
  std::string text(std::int64_t row, std::int64_t steps, const Rate& rate) const;

  Form form = Form::number;
  std::vector<long double> times = {};  // As they are written: seconds, or the plain numbers.
  std::vector<int> zone_seconds = {};   // For each row, if the stamps tell their zone.
  bool skips_weekends = false;
};

}  // namespace brood::datasets
