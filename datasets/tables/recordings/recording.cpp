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

RowRange Recording::unbroken_around(std::int64_t index) const {
  RowRange range{0, rows()};
  for (const std::vector<std::int64_t>* cuts : {&rows_after_gaps, &run_starts}) {
    const auto next = std::ranges::upper_bound(*cuts, index);
    if (next != cuts->begin()) range.begin = std::max(range.begin, next[-1]);
    if (next != cuts->end()) range.end = std::min(range.end, *next);
  }
  return range;
}

std::vector<RowRange> Recording::between_gaps(RowRange range, std::size_t inputs) const {
  std::vector<RowRange> ranges;
  for (std::int64_t index = std::max<std::int64_t>(range.begin - held_rows, 0);
       index < range.end;) {
    std::vector<std::int64_t> held_until(inputs, -1);
    bool goes_on = false;
    for (const auto end = std::min(unbroken_around(index).end, range.end); index < end; ++index) {
      bool is_usable = index >= range.begin;
      for (std::size_t column = 0; column < inputs; ++column) {
        if (!std::isnan(row(index)[column])) held_until[column] = index + held_rows;
        is_usable = is_usable && index <= held_until[column];
      }
      if (is_usable && !goes_on) ranges.push_back({index, index});
      if (is_usable) ++ranges.back().end;
      goes_on = is_usable;
    }
  }
  return ranges;
}

RowRange Recording::run(std::size_t index) const {
  return {index == 0 ? 0 : run_starts[index - 1],
          index == run_starts.size() ? rows() : run_starts[index]};
}

void Recording::clear(RowRange range) {
  std::ranges::fill(std::span(values).subspan(range.begin * columns, range.size() * columns), NAN);
  for (const std::int64_t cut : {range.begin, range.end})
    rows_after_gaps.insert(std::ranges::upper_bound(rows_after_gaps, cut), cut);
}

void Recording::remove_column(std::size_t column) {
  std::size_t kept = 0;
  for (std::size_t place = 0; place < values.size(); ++place) {
    if (place % columns != column) values[kept++] = values[place];
  }
  values.resize(kept);
  --columns;
}

void Recording::move_column_to_end(std::size_t column) {
  for (std::int64_t index = 0; index < rows(); ++index) {
    const auto rest = std::span(values).subspan(index * columns + column, columns - column);
    std::ranges::rotate(rest, rest.begin() + 1);
  }
}

void Recording::reverse() {
  std::ranges::reverse(values);
  for (std::int64_t index = 0; index < rows(); ++index)
    std::ranges::reverse(std::span(values).subspan(index * columns, columns));
  for (std::vector<std::int64_t>* cuts : {&rows_after_gaps, &run_starts}) {
    for (std::int64_t& cut : *cuts) cut = rows() - cut;
    std::ranges::reverse(*cuts);
  }
  std::ranges::reverse(run_names);
  std::ranges::reverse(stamps.times);
  std::ranges::reverse(stamps.zone_seconds);
}

Recording Recording::of_runs(const std::vector<bool>& takes) const {
  Recording some{.name = name,
                 .file = file,
                 .sensor_column = sensor_column,
                 .columns = columns,
                 .stamps = {.form = stamps.form, .skips_weekends = stamps.skips_weekends},
                 .measures = measures,
                 .dates = dates};
  for (std::size_t index = 0; index < takes.size(); ++index) {
    if (!takes[index]) continue;
    const RowRange own = run(index);
    const auto append = [&](auto& to, const auto& from, std::int64_t width) {
      if (!from.empty())
        to.insert(to.end(), from.begin() + own.begin * width, from.begin() + own.end * width);
    };
    if (some.rows() > 0) some.run_starts.push_back(some.rows());
    for (const std::int64_t cut : rows_after_gaps) {
      if (cut > own.begin && cut < own.end)
        some.rows_after_gaps.push_back(some.rows() + cut - own.begin);
    }
    some.run_names.push_back(run_names[index]);
    append(some.values, values, columns);
    append(some.stamps.times, stamps.times, 1);
    append(some.stamps.zone_seconds, stamps.zone_seconds, 1);
  }
  return some;
}

}  // namespace brood::datasets
