#include "datasets/tables/recordings/recording.hpp"

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <cmath>

#include "common/errors.hpp"

namespace brood::datasets {
namespace {

/// `°C`, `[degC]` and `deg c` give the same.
std::string unit_key(const std::string& unit) {
  std::string key = boost::to_lower_copy(unit);
  std::erase_if(key, [](unsigned char letter) { return std::isalnum(letter) == 0; });
  for (const char* word : {"degrees", "degree", "deg"}) boost::erase_all(key, word);
  return key;
}

}  // namespace

std::optional<std::string> Measures::conflict(std::string_view name, const Measures& other,
                                              std::string_view other_name) const {
  if (rate.differs_from(other.rate)) {
    return fmt::format(
        "the rows of {} are {} apart, but those of {} are {} apart; resample them to one rate, or "
        "set time_column to none to take the rows as they come",
        name, rate.text(), other_name, other.rate.text());
  }
  for (const auto& [column, unit] : units) {
    const auto found = other.units.find(column);
    if (found == other.units.end()) continue;
    const std::string own = unit_key(unit);
    const std::string others = unit_key(found->second);
    if (own.empty() || others.empty() || own == others) continue;
    return fmt::format(
        "the column {} is in {} in {}, but in {} in {}; convert it, or spell the unit alike",
        column, unit, name, found->second, other_name);
  }
  return std::nullopt;
}

void Measures::complete(const Measures& other) {
  if (!rate.is_known()) rate = other.rate;
  units.insert(other.units.begin(), other.units.end());
}

bool Recording::is_complete(std::int64_t index) const {
  return std::ranges::none_of(row(index), [](double value) { return std::isnan(value); });
}

std::vector<RowRange> Recording::between_gaps(RowRange range) const {
  std::vector<RowRange> ranges;
  for (std::int64_t index = range.begin; index < range.end; ++index) {
    if (!is_complete(index)) continue;
    if (ranges.empty() || ranges.back().end != index ||
        std::ranges::binary_search(rows_after_gaps, index) ||
        std::ranges::binary_search(run_starts, index))
      ranges.push_back({index, index});
    ++ranges.back().end;
  }
  return ranges;
}

void Recording::clear(RowRange range) {
  std::ranges::fill(std::span(values).subspan(range.begin * columns, range.size() * columns), NAN);
}

void Recording::remove_column(std::size_t column) {
  std::size_t kept = 0;
  for (std::size_t place = 0; place < values.size(); ++place) {
    if (place % columns != column) values[kept++] = values[place];
  }
  values.resize(kept);
  --columns;
}

}  // namespace brood::datasets
