#include "tasks/time_series/data/precision.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace brood::series {
namespace {

struct ColumnSizes {
  ColumnSizes(const datasets::Recordings& source, std::size_t column) {
    double squares = 0;
    double changes = 0;
    double largest = 0;
    for (const auto& [split, stretches] : source.splits) {
      for (const auto& [index, rows] : stretches) {
        const datasets::Recording& recording = source.all[index];
        for (std::int64_t row = rows.begin + 1; row < rows.end; ++row) {
          const double value = recording.row(row)[column];
          if (std::isnan(value - recording.row(row - 1)[column])) continue;
          largest = std::max(largest, std::abs(value));
          squares += std::pow(value - recording.row(row - 1)[column], 2);
          changes += value != recording.row(row - 1)[column] ? 1 : 0;
        }
      }
    }
    if (changes == 0) return;
    float_spacing = largest * std::numeric_limits<float>::epsilon();
    change = std::sqrt(squares / changes);
  }

  double float_spacing = 0;  // At most, near the column's values.
  double change = 0;         // From row to row, where there is one.
};

}  // namespace

bool needs_doubles(const datasets::Recordings& source, const Columns& columns,
                   double scaled_error) {
  for (std::size_t column = 0; column < source.columns.size(); ++column) {
    const ColumnSizes sizes(source, column);
    if (sizes.float_spacing > sizes.change / 50) return true;
  }
  // Rounding to a tenth of the error adds under 0.2% to the mse. Noiseless data has no error to
  // speak of, and keeps its floats while those hold a change to three or four digits.
  return std::ranges::any_of(columns.outputs, [&](const Columns::Output& output) {
    const ColumnSizes sizes(source, source.position_of(output.name));
    return sizes.float_spacing >
           std::max(output.deviation * std::sqrt(scaled_error) / 10, sizes.change / 2000);
  });
}

}  // namespace brood::series
