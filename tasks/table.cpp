#include "tasks/table.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <boost/tokenizer.hpp>
#include <charconv>
#include <cmath>
#include <optional>

#include "common/files.hpp"

namespace brood {
namespace {

using Cells = std::vector<std::string>;

Cells split_row(const std::string& line, char separator) {
  // No escape character: a backslash is part of a Windows path.
  const boost::escaped_list_separator<char> syntax("", std::string(1, separator), "\"");
  Cells cells;
  for (const std::string& cell : boost::tokenizer(line, syntax))
    cells.push_back(boost::trim_copy(cell));
  return cells;
}

struct Header {
  char separator;
  Cells names;
  std::vector<std::size_t> positions;
};

std::optional<Header> as_header(const std::string& line, const Cells& columns) {
  for (const char separator : {',', ';', '\t', '|'}) {
    Header header{.separator = separator,
                  .names = split_row(boost::to_lower_copy(line), separator),
                  .positions = {}};
    for (const std::string& column : columns) {
      for (const std::string& name : split_row(column, '|')) {
        const std::size_t position = std::ranges::find(header.names, name) - header.names.begin();
        if (position == header.names.size() || std::ranges::count(header.positions, position) > 0)
          continue;
        header.positions.push_back(position);
        break;
      }
    }
    if (header.positions.size() == columns.size()) return header;
  }
  return std::nullopt;
}

}  // namespace

std::vector<std::string> lines_of(std::string text) {
  if (text.starts_with("\xef\xbb\xbf")) text.erase(0, 3);
  boost::replace_all(text, "\r\n", "\n");
  std::vector<std::string> lines;
  return boost::split(lines, text, boost::is_any_of("\r\n"));
}

std::optional<double> number_in(std::string text) {
  std::ranges::replace(text, ',', '.');
  const std::string_view digits = std::string_view(text).substr(text.starts_with('+') ? 1 : 0);
  double value = NAN;
  const bool whole = std::from_chars(digits.begin(), digits.end(), value).ptr == digits.end();
  return whole && std::isfinite(value) ? std::optional(value) : std::nullopt;
}

Table::Table(const fs::path& file, Cells columns, std::string_view advice) : file_(file) {
  for (const std::string& column : columns) columns_.push_back(column.substr(0, column.find('|')));
  std::optional<Header> header;
  std::size_t number = 0;
  for (const std::string& line : lines_of(read_file(file))) {
    ++number;
    if (!header) {
      header = as_header(line, columns);
      continue;
    }
    Cells cells = split_row(line, header->separator);
    while (!cells.empty() && cells.back().empty()) cells.pop_back();
    if (cells.empty()) continue;
    if (cells.size() > header->names.size()) {
      throw Error(
          "{}, line {}: there are {} fields, but the header has {}; put a field that holds "
          "a '{}' in quotes",
          file.string(), number, cells.size(), header->names.size(), header->separator);
    }
    cells.resize(header->names.size());
    Row& row = rows_.emplace_back(number, Cells());
    for (const std::size_t position : header->positions) row.cells.push_back(cells[position]);
  }
  if (!header) {
    throw Error("{} has no header with the columns {}; it must be a CSV file in UTF-8{}",
                file.string(), fmt::join(columns_, ", "), advice);
  }
  for (const std::size_t position : header->positions) {
    if (std::ranges::count(header->names, header->names[position]) > 1)
      throw Error("{} has two columns {}", file.string(), header->names[position]);
  }
}

double Table::number(std::size_t row, std::size_t column) const {
  if (const auto value = number_in(text(row, column))) return *value;
  throw Error("{}: {} must be a number, not \"{}\"", place(row), columns_[column],
              text(row, column));
}

std::string Table::place(std::size_t row) const {
  return fmt::format("{}, line {}", file_.string(), rows_[row].line);
}

std::string csv_field(std::string_view text) {
  if (text.find_first_of(",\"\r\n") == std::string_view::npos) return std::string(text);
  return '"' + boost::replace_all_copy(std::string(text), "\"", "\"\"") + '"';
}

std::string csv_text(std::string_view text) {
  return csv_field(text.find_first_of("=+-@\t\r") == 0 ? "'" + std::string(text)
                                                       : std::string(text));
}

}  // namespace brood
