// Reads CSV files as people and spreadsheets save them: with commas, semicolons or tabs, columns in
// any order and letter case, empty rows, a title above the header and units below it, a header that
// comes again, and R's row names.
#pragma once

#include <iterator>
#include <span>
#include <string>
#include <vector>

#include "common/csv_output.hpp"
#include "common/files.hpp"
#include "datasets/tables/csv.hpp"
#include "datasets/tables/numbers.hpp"

namespace brood {

/// What is left of a column's name when two are compared.
std::string column_key(std::string_view name);

/// Keeps only the file's text, and splits a row when it is visited.
class Table {
 public:
  /// A column to look for, under one name or under several, the likeliest first.
  struct Column {
    Column(const char* name) : names{name} {}
    Column(std::string name) : names{std::move(name)} {}
    explicit Column(std::vector<std::string> choices) : names(std::move(choices)) {}

    std::vector<std::string> names;
  };

  /// One row after the other: it is its own iterator.
  class Row {
   public:
    explicit Row(const Table& table);

    std::string_view text(std::size_t column) const;
    /// With a decimal point or comma. Anything else is an error.
    double number(std::size_t column) const;
    /// The row's fields in the file's order, without the empty ones at its end.
    std::span<const std::string_view> fields() const { return fields_; }
    /// Whether a row whose cells are all empty lies just above. An empty line is one only in a
    /// table of one column.
    bool follows_empty_row() const { return follows_empty_row_; }

    std::size_t line() const { return reader_.line(); }
    /// The file and line, for a message.
    std::string place() const;

    const Row& operator*() const { return *this; }
    Row& operator++();
    bool operator==(std::default_sentinel_t) const { return fields_.empty(); }

   private:
    friend Table;

    const Table& table_;
    CsvReader reader_;
    std::span<const std::string_view> fields_;
    bool follows_empty_row_ = false;
  };

  /// The header is the first row that has all of `columns`. `advice` is for when none is found.
  Table(const fs::path& file, const std::vector<Column>& columns, std::string_view advice = "");

  const fs::path& file() const { return file_; }
  /// The columns that were asked for, in that order, and then the others, as the file spells them.
  const std::vector<std::string>& names() const { return names_; }
  /// The lines below the header that were taken for units, and are no rows.
  const std::vector<std::size_t>& lines_of_units() const { return lines_of_units_; }
  /// What the first of those lines has for a column. May be empty.
  std::string unit_of(std::size_t column) const { return units_.empty() ? "" : units_[column]; }

  Row begin() const { return Row(*this); }
  std::default_sentinel_t end() const { return {}; }

 private:
  void find_row_names();
  void skip_units();
  void remember_heading();

  fs::path file_;
  std::string text_;
  char separator_ = ',';
  std::size_t rows_start_ = 0;  // In the text.
  std::size_t rows_line_ = 0;
  std::vector<std::string> names_;
  std::vector<std::size_t> positions_;  // Of each column, among a row's fields.
  std::vector<std::size_t> lines_of_units_;
  std::vector<std::string> units_;
  bool has_row_names_ = false;  // In a first field, for which the header has no name.
  /// The last rows above the values, which a logger writes again at each start.
  std::vector<std::vector<std::string>> heading_;
};

}  // namespace brood
