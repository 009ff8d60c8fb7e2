// The numbers in a user's CSV file of readings, a row for each step in time.
#pragma once

#include <span>

#include "common/files.hpp"
#include "common/json.hpp"

namespace brood::series {

using Names = std::vector<std::string>;

/// A file, or the .csv and .tsv files below a folder.
std::vector<fs::path> sheets_in(const fs::path& path);

/// The columns of a file that mostly hold numbers and tell no time, and the others. `wanted` finds
/// its header.
std::pair<Names, Names> columns_of(const fs::path& file, const Names& wanted);

class Sheet {
 public:
  /// Any cell of these columns that is no number is an error.
  Sheet(const fs::path& file, const Names& columns, const Json& decimal_mark);

  std::int64_t rows() const { return std::ssize(values_) / columns_; }
  std::span<const double> row(std::int64_t index) const {
    return std::span(values_).subspan(index * columns_, columns_);
  }

 private:
  std::int64_t columns_;
  std::vector<double> values_;
};

}  // namespace brood::series
