#include "datasets/tables/table.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <unordered_map>
#include <unordered_set>

#include "datasets/folders.hpp"
#include "datasets/tables/dates.hpp"

namespace brood {
namespace {

constexpr std::uintmax_t max_table_bytes = 256 << 20;
constexpr std::array separators{',', ';', '\t', '|'};
constexpr std::size_t max_title_rows = 1000;
/// Campbell's loggers write two: the units, and how each column was sampled.
constexpr std::size_t max_rows_of_units = 3;
constexpr std::size_t max_heading_rows = 12;
constexpr std::size_t rows_to_tell_row_names = 20;

std::string read_table_file(const fs::path& file) {
  if (!fs::exists(file)) throw Error("{} does not exist", file.string());
  refuse_special_file(file);
  if (fs::is_directory(file)) throw Error("{} is a folder, and no CSV file", file.string());
  if (fs::file_size(file) > max_table_bytes)
    throw Error("{} has more than 256 MiB; cut it into several files", file.string());
  return read_file(file);
}

/// A spreadsheet that took a file's separator for another pads the rows with its own.
bool is_blank(std::string_view field) {
  return field.find_first_not_of(",;") == std::string_view::npos;
}

std::span<const std::string_view> without_blank_end(std::span<const std::string_view> fields) {
  while (!fields.empty() && is_blank(fields.back())) fields = fields.first(fields.size() - 1);
  return fields;
}

/// Files that were joined have a byte order mark before each header.
bool is_same_row(const std::vector<std::string>& heading, std::span<const std::string_view> row) {
  return std::ranges::equal(heading, row, {}, {}, [](std::string_view field) {
    const std::string_view rest = without_byte_order_mark(field);
    const bool kept_quotes = rest.size() < field.size() && rest.size() > 1 && rest.starts_with('"');
    return kept_quotes ? rest.substr(1, rest.size() - 2) : rest;
  });
}

/// A row, tried as the header.
struct HeaderMatch {
  char separator = ',';
  std::size_t bytes_below = 0;
  std::size_t next_line = 0;
  std::vector<std::string> names = {};
  std::vector<std::size_t> positions = {};  // Of the columns that it has.
  std::vector<std::string> missing = {};
};

class HeaderFinder {
 public:
  explicit HeaderFinder(const std::vector<Table::Column>& columns) : columns_(columns) {
    for (const Table::Column& column : columns) {
      best_.missing.push_back(column.names.front());
      for (const std::string& name : column.names) keys_.insert(column_key(name));
    }
  }

  /// Tries the rows above the best header so far.
  void search(std::string_view text, char separator) {
    CsvReader reader(text, separator);
    try {
      for (std::size_t rows = 0; rows < max_title_rows && reader.next();) {
        if (best_.missing.empty() && reader.next_line() >= best_.next_line) return;
        if (reader.fields().size() == 1 && reader.fields()[0].empty()) continue;
        try_row(reader, separator);
        ++rows;
      }
    } catch (const CsvError& error) {
      fault_ = error.what();
    }
  }

  HeaderMatch& best() { return best_; }
  /// What ended a search early. It may be no fault with another separator.
  const std::string& fault() const { return fault_; }

 private:
  void try_row(const CsvReader& reader, char separator) {
    std::unordered_map<std::string, std::size_t> present;
    for (std::size_t position = 0; position < reader.fields().size(); ++position) {
      std::string key = column_key(reader.fields()[position]);
      if (keys_.contains(key)) present.emplace(std::move(key), position);
    }
    const bool is_widest_so_far = best_.positions.empty() && reader.line() == 1 &&
                                  reader.fields().size() > best_.names.size();
    if (present.empty() && !is_widest_so_far) return;

    HeaderMatch match{separator, reader.rest().size(), reader.next_line()};
    for (const Table::Column& column : columns_) {
      const auto name = std::ranges::find_if(
          column.names, [&](const std::string& one) { return present.contains(column_key(one)); });
      if (name == column.names.end()) {
        match.missing.push_back(column.names.front());
      } else {
        match.positions.push_back(present.extract(column_key(*name)).mapped());
      }
    }
    if (match.missing.empty() || match.positions.size() > best_.positions.size() ||
        is_widest_so_far) {
      match.names.assign(reader.fields().begin(), reader.fields().end());
      best_ = std::move(match);
    }
  }

  const std::vector<Table::Column>& columns_;
  std::unordered_set<std::string> keys_;
  HeaderMatch best_;
  std::string fault_;
};

HeaderMatch find_header(const fs::path& file, std::string_view text,
                        const std::vector<Table::Column>& columns, std::string_view advice) {
  HeaderFinder finder(columns);
  for (const char separator : separators) finder.search(text, separator);
  HeaderMatch& header = finder.best();
  if (header.missing.empty()) return std::move(header);
  if (text.substr(0, 100).find('\0') != std::string_view::npos)
    throw Error("{} is no text in UTF-8; save it as \"CSV UTF-8\"", file.string());
  if (header.positions.empty() && !finder.fault().empty())
    throw Error("{}, {}", file.string(), finder.fault());
  throw Error(
      "{} has no header with the column{} {}; it {:.400}{}", file.string(),
      header.missing.size() > 1 ? "s" : "", fmt::join(header.missing, ", "),
      header.names.empty() ? "is empty" : fmt::format("has {}", fmt::join(header.names, ", ")),
      advice);
}

bool holds_a_value(std::string_view cell) {
  return looks_like_number(cell) || stamp_in(cell, DateOrder::day_first) ||
         stamp_in(cell, DateOrder::month_first);
}

/// A name from the widest row above the first value, by which to find the header.
std::string some_column_name(std::string_view text) {
  std::string name;
  std::size_t most_names = 0;
  for (const char separator : separators) {
    CsvReader reader(text, separator);
    try {
      for (std::size_t rows = 0; rows < max_title_rows && reader.next(); ++rows) {
        std::vector<std::string_view> cells = reader.fields();
        std::erase_if(cells, is_blank);
        if (std::ranges::any_of(cells, holds_a_value)) {
          const bool is_title_with_date = cells.size() == 1 && !looks_like_number(cells[0]);
          if (is_title_with_date) continue;
          break;
        }
        if (cells.size() <= most_names) continue;
        most_names = cells.size();
        name = cells.back();
      }
    } catch (const CsvError&) {
      continue;  // Another separator may fit, and the search for the header reports it if none
                 // does.
    }
  }
  return name;
}

}  // namespace

std::string column_key(std::string_view name) {
  std::string key;
  for (const unsigned char letter : name) {
    const bool is_space = std::isspace(letter) != 0;
    if (letter == '"' || (is_space && (key.empty() || key.back() == ' '))) continue;
    key += is_space ? ' ' : static_cast<char>(std::tolower(letter));
  }
  if (key.ends_with(' ')) key.pop_back();
  // NumPy's savetxt writes a header as a comment.
  return key.starts_with("# ") ? key.substr(2) : key;
}

Table::Table(const fs::path& file, const std::vector<Column>& columns, std::string_view advice)
    : file_(file), text_(read_table_file(file)) {
  const std::string_view text = without_byte_order_mark(text_);
  HeaderMatch header = find_header(
      file, text, columns.empty() ? std::vector<Column>{some_column_name(text)} : columns, advice);
  separator_ = header.separator;
  rows_start_ = text_.size() - header.bytes_below;
  rows_line_ = header.next_line;

  for (std::string& name : header.names) {
    if (is_blank(name)) name.clear();
  }
  if (!columns.empty()) positions_ = header.positions;
  std::unordered_map<std::string, std::size_t> wanted;
  for (const std::size_t position : positions_)
    wanted[column_key(header.names[position])] = position;
  for (std::size_t position = 0; position < header.names.size(); ++position) {
    const auto same = wanted.find(column_key(header.names[position]));
    if (same == wanted.end()) {
      positions_.push_back(position);
    } else if (same->second != position) {
      throw Error("{} has two columns {}", file.string(), header.names[position]);
    }
  }
  names_.reserve(positions_.size());
  for (const std::size_t position : positions_) names_.push_back(std::move(header.names[position]));
  find_row_names();
  skip_units();
  remember_heading();
}

/// R numbers its rows. Decimal commas without quotes give each row a field too many as well, so
/// where commas separate, the number needs its quotes, or must be the row's only whole number.
void Table::find_row_names() {
  const auto is_whole = [](std::string_view field) {
    return !field.empty() && field.find_first_not_of("0123456789") == std::string_view::npos;
  };
  CsvReader reader(std::string_view(text_).substr(rows_start_), separator_);
  std::unordered_set<std::string> numbers;
  bool fills_last_field = false;
  try {
    while (numbers.size() < rows_to_tell_row_names) {
      const bool is_quoted = reader.rest().starts_with('"');
      if (!reader.next()) break;
      const std::vector<std::string_view>& fields = reader.fields();
      if (without_blank_end(fields).empty()) continue;
      if (fields.size() != names_.size() + 1 || !is_whole(fields[0]) ||
          !numbers.emplace(fields[0]).second)
        return;
      if (separator_ == ',' && !is_quoted && std::ranges::count_if(fields, is_whole) > 1) return;
      fills_last_field = fills_last_field || !is_blank(fields.back());
    }
  } catch (const CsvError&) {
    return;  // Reading the rows reports it.
  }
  has_row_names_ = fills_last_field;
}

void Table::remember_heading() {
  CsvReader reader(without_byte_order_mark(std::string_view(text_).substr(0, rows_start_)),
                   separator_);
  while (reader.next()) {
    const auto fields = without_blank_end(reader.fields());
    if (fields.empty() || std::ranges::all_of(fields, holds_a_value)) continue;
    if (heading_.size() == max_heading_rows) heading_.erase(heading_.begin());
    heading_.emplace_back(fields.begin(), fields.end());
  }
}

void Table::skip_units() {
  const auto is_nan = [](std::string_view cell) {
    return cell.size() > 1 && marks_missing_value(cell);
  };
  std::vector<std::size_t> lines;
  std::vector<std::string> units;
  std::size_t start = rows_start_;
  std::size_t line = rows_line_;
  for (const Row& row : *this) {
    if (std::ranges::any_of(row.fields(), holds_a_value)) {
      lines_of_units_ = lines;
      units_ = units;
      rows_start_ = start;
      rows_line_ = line;
      return;
    }
    if (lines.size() == max_rows_of_units || std::ranges::any_of(row.fields(), is_nan)) return;
    lines.push_back(row.line());
    while (units.size() < names_.size()) units.emplace_back(row.text(units.size()));
    start = text_.size() - row.reader_.rest().size();
    line = row.reader_.next_line();
  }
}

Table::Row::Row(const Table& table)
    : table_(table),
      reader_(std::string_view(table.text_).substr(table.rows_start_), table.separator_,
              table.rows_line_) {
  ++*this;
}

Table::Row& Table::Row::operator++() {
  const std::size_t columns = table_.names_.size();
  follows_empty_row_ = false;
  fields_ = {};
  try {
    while (fields_.empty() && reader_.next()) {
      fields_ = without_blank_end(reader_.fields());
      if (fields_.empty() && (columns == 1 || reader_.fields().size() > 1))
        follows_empty_row_ = true;
      const auto is_this_row = [&](const auto& heading) { return is_same_row(heading, fields_); };
      if (std::ranges::any_of(table_.heading_, is_this_row)) fields_ = {};
      if (table_.has_row_names_ && !fields_.empty()) fields_ = fields_.subspan(1);
    }
  } catch (const CsvError& error) {
    throw Error("{}, {}", table_.file_.string(), error.what());
  }
  if (fields_.size() > columns) {
    throw Error(
        "{}: there are {} fields, but the header has {}; put a field that holds a '{}' in quotes",
        place(), fields_.size(), columns, table_.separator_);
  }
  return *this;
}

std::string_view Table::Row::text(std::size_t column) const {
  const std::size_t position = table_.positions_[column];
  return position < fields_.size() ? fields_[position] : std::string_view();
}

double Table::Row::number(std::size_t column) const {
  if (const auto value = number_in(text(column))) return *value;
  throw Error("{}: {} must be a number, not \"{:.60}\"", place(), table_.names_[column],
              text(column));
}

std::string Table::Row::place() const {
  return fmt::format("{}, line {}", table_.file_.string(), line());
}

}  // namespace brood
