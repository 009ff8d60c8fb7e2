// Walks through the user's rows, and knows at each what an exported model would know there.
#pragma once

#include <functional>

#include "datasets/tables/recordings/recordings.hpp"
#include "tasks/time_series/data/recordings.hpp"

namespace brood::series {

struct Clock {
  static Clock at(double seconds_since_1970);

  double hour = 0;  // From 0 up to 24.
  int day = 0;      // Monday is 0.
};

/// Rows that a model runs through from a fresh state: stretches with no gap in time between them,
/// and the rows that lead in to the first.
struct Passage {
  const datasets::Recording* recording;
  datasets::RowRange rows;
  std::vector<datasets::RowRange> stretches;
};
using Passages = std::vector<Passage>;

/// The stretches of one recording must come in their order.
Passages passages_of(std::span<const datasets::Recording> recordings,
                     std::span<const datasets::Stretch> stretches, const Columns& columns);

class Past {
 public:
  /// It stands before the passage's first row.
  Past(const Passage& passage, const Columns& columns);
  void advance();

  std::int64_t row() const { return row_; }
  /// Whether every input has a reading, or holds one.
  bool is_usable() const;
  /// In the file's unit. A missing reading is the one before it. Before a column's last gap, all
  /// its readings are the first one after that gap. NaN if the column has had no reading.
  double reading(std::size_t column, int delay = 0) const;
  double scaled(std::size_t input) const;
  double sum(const Filter& filter) const;

 private:
  const datasets::Recording& recording_;
  const Columns& columns_;
  std::int64_t row_;
  // For each column, the rows of its first and its latest reading since its last gap.
  std::vector<std::int64_t> first_;
  std::vector<std::int64_t> latest_;
  Clock clock_;
};

/// A row from which a graph makes a forecast.
struct Origin {
  const Passage& passage;
  const Past& past;
  bool is_first;  // Of the passage's usable rows, or of those after a gap.
  /// The row that is forecast. Empty for a row that only leads in.
  std::span<const double> later;
};

/// In the order of time. The last rows of a stretch, whose forecasts would lie beyond it, are none.
void each_origin(const Passages& passages, const Columns& columns,
                 const std::function<void(const Origin&)>& visit);

/// Where the outputs lie in the user's rows: among the inputs, or after them.
class Targets {
 public:
  Targets(const datasets::Recordings& source, const Columns& columns);

  std::size_t column_of(std::size_t output) const { return positions_[output]; }
  /// In the file's unit. NaN if it is not scored.
  double truth(const Origin& origin, std::size_t output) const;
  /// The same, scaled as a graph is to give it.
  double scaled(const Origin& origin, std::size_t output) const;

 private:
  const Columns& columns_;
  std::vector<std::size_t> positions_;
};

}  // namespace brood::series
