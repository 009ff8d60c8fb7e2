#include "datasets/tables/stamps/survey.hpp"

#include <algorithm>
#include <set>

#include "datasets/folders.hpp"
#include "datasets/tables/dates.hpp"

namespace brood::datasets {
namespace {

constexpr std::size_t rows_surveyed = 1000;

bool holds_sums(const Table::Row& row) {
  static const std::set<std::string> words{"average", "gesamt", "grandtotal", "mean",
                                           "sum",     "summe",  "total",      "totals"};
  const auto names_sum = [](std::string_view cell) {
    if (cell.ends_with(':')) cell.remove_suffix(1);
    return !cell.empty() && cell.size() < 12 && cell[0] >= 'A' &&
           words.contains(plain_name(std::string(cell)));
  };
  const auto is_stamp = [](std::string_view cell) {
    return stamp_in(cell, DateOrder::day_first) || stamp_in(cell, DateOrder::month_first);
  };
  return std::ranges::any_of(row.fields(), names_sum) &&
         std::ranges::none_of(row.fields(), is_stamp);
}

void count_cell(ColumnSurvey& column, std::string_view cell) {
  const auto hash = static_cast<std::uint32_t>(std::hash<std::string_view>()(cell));
  if (column.filled++ > 0 && hash != column.last_hash) ++column.changes;
  column.last_hash = hash;
  if (looks_like_number(cell)) {
    ++column.numbers;
    if (compact_stamp_in(cell)) ++column.compact_stamps;
    if (cell.size() >= 10 && unix_ticks(number_in(cell).value_or(0))) ++column.unix_times;
    return;
  }
  if (switch_in(cell)) ++column.switches;
  if (marks_missing_value(cell)) ++column.missing;
  if (dotted_time_in(cell)) ++column.dotted_times;
  auto stamp = stamp_in(cell, DateOrder::day_first);
  if (!stamp) stamp = stamp_in(cell, DateOrder::month_first);
  if (stamp && stamp->day) ++column.dates;
  if (stamp && stamp->seconds) ++column.times;
}

}  // namespace

std::optional<double> unix_ticks(long double number) {
  for (const double ticks : {1e0, 1e3, 1e6, 1e9}) {
    if (number >= 1e9 * ticks && number < 4e9 * ticks) return ticks;
  }
  return std::nullopt;
}

Survey::Survey(const Table& table) : columns(table.names().size()) {
  std::size_t all_rows = 0;
  for (const Table::Row& row : table) {
    ++all_rows;
    if (!holds_sums(row)) rows = all_rows;
  }
  if (rows == 0) rows = all_rows;

  // An odd stride meets both of two sensors that take turns.
  const std::size_t stride = (rows / rows_surveyed) | 1;
  std::size_t index = 0;
  each_row(table, [&](const Table::Row& row) {
    if (index++ % stride != 0) return;
    for (std::size_t column = 0; column < columns.size(); ++column) {
      if (!row.text(column).empty()) count_cell(columns[column], row.text(column));
    }
  });
}

void Survey::each_row(const Table& table,
                      const std::function<void(const Table::Row&)>& visit) const {
  std::size_t left = rows;
  for (const Table::Row& row : table) {
    if (left-- == 0) return;
    visit(row);
  }
}

}  // namespace brood::datasets
