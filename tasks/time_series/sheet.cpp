#include "tasks/time_series/sheet.hpp"

#include <boost/algorithm/string.hpp>

#include "tasks/dates.hpp"
#include "tasks/image.hpp"
#include "tasks/notation.hpp"
#include "tasks/table.hpp"

namespace brood::series {
namespace {

constexpr std::uintmax_t max_sheet_bytes = 256 << 20;

Table table_of(const fs::path& file, Names columns) {
  if (fs::file_size(file) > max_sheet_bytes)
    throw Error("{} has more than 256 MiB; cut it into several files", file.string());
  for (std::string& column : columns) column = Table::literally(column);
  return {file, columns};
}

bool looks_like_number(std::string text) {
  std::erase_if(text, boost::is_any_of(".,"));
  return number_in(text).has_value();
}

/// Such a file would train a network to forecast the past.
void refuse_newest_first(const Table& table) {
  for (std::size_t column = 0; column < table.names().size(); ++column) {
    const std::string& first = table.text(0, column);
    const std::string& last = table.text(table.size() - 1, column);
    bool fell = false;
    bool rose = false;
    for (const DateOrder order : {DateOrder::day_first, DateOrder::month_first}) {
      const auto from = day_in(first, order);
      const auto to = day_in(last, order);
      if (from && to && !looks_like_number(first)) (*to < *from ? fell : rose) = true;
    }
    if (fell && !rose)
      throw Error("{}: {} is later than the last row's {}; sort the rows with the oldest first",
                  table.place(0), first, last);
  }
}

}  // namespace

std::vector<fs::path> sheets_in(const fs::path& path) {
  if (!fs::exists(path)) throw Error("{} does not exist", path.string());
  if (!fs::is_directory(path)) return {path};
  std::vector<fs::path> files;
  for (const std::string& name : find_files(path)) {
    if (boost::iends_with(name, ".csv") || boost::iends_with(name, ".tsv"))
      files.push_back(path / name);
  }
  if (files.empty()) throw Error("{} holds no .csv or .tsv file", path.string());
  return files;
}

std::pair<Names, Names> columns_of(const fs::path& file, const Names& wanted) {
  const Table table = table_of(file, wanted);
  std::pair<Names, Names> columns;
  for (std::size_t column = 0; column < table.names().size(); ++column) {
    std::ptrdiff_t votes = 0;
    for (std::size_t row = 0; row < table.size(); ++row) {
      const std::string& text = table.text(row, column);
      if (!text.empty()) votes += looks_like_number(text) ? 1 : -1;
    }
    const std::string& name = table.names()[column];
    if (!name.empty())
      (votes > 0 || column < wanted.size() ? columns.first : columns.second).push_back(name);
  }
  return columns;
}

Sheet::Sheet(const fs::path& file, const Names& columns, const Json& decimal_mark)
    : columns_(std::ssize(columns)) {
  const Table table = table_of(file, columns);
  if (table.size() == 0) throw Error("{} has no rows below its header", file.string());
  refuse_newest_first(table);
  Notation notation(decimal_mark);
  for (std::size_t row = 0; row < table.size() && !notation.is_known(); ++row) {
    const std::string place = table.place(row);
    for (std::size_t column = 0; column < columns.size(); ++column) {
      if (looks_like_number(table.text(row, column)))
        notation.learn(table.text(row, column), place);
    }
  }
  for (std::size_t row = 0; row < table.size(); ++row) {
    for (std::size_t column = 0; column < columns.size(); ++column) {
      const std::string& text = table.text(row, column);
      const auto value = notation.read(text);
      if (value && std::abs(*value) <= 1e30) {
        values_.push_back(*value);
        continue;
      }
      throw Error("{}, column {}: {}", table.place(row), table.names()[column],
                  text.empty() ? "there is a gap; fill it, or cut the file in two there"
                               : fmt::format("\"{:.60}\" is no number like 1234{}5, within ±1e30",
                                             text, notation.decimal_mark()));
    }
  }
}

}  // namespace brood::series
