#include "datasets/tables/stamps/rate.hpp"

#include <algorithm>

#include "datasets/tables/table.hpp"

namespace brood::datasets {

bool Rate::differs_from(const Rate& other) const {
  // More than between the lengths of months, and less than between 50 and 60 Hz.
  constexpr double most_ratio = 1.15;
  return is_known() && other.is_known() && column_key(column) == column_key(other.column) &&
         std::max(step, other.step) > most_ratio * std::min(step, other.step);
}

std::string Rate::text() const {
  if (!column.empty()) return fmt::format("{:.4g} in {}", step, column);
  for (const auto& [seconds, unit] : {std::pair{86'400, "d"}, {3600, "h"}, {60, "min"}}) {
    if (step >= seconds) return fmt::format("{:.4g} {}", step / seconds, unit);
  }
  return fmt::format("{:.4g} s", step);
}

}  // namespace brood::datasets
