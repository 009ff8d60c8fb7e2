#include "tasks/time_series/data/past.hpp"

#include <algorithm>
#include <cmath>

namespace brood::series {

Clock Clock::at(double seconds_since_1970) {
  const double days = std::floor(seconds_since_1970 / 86'400);
  const double since_monday = days + 3;  // 1970 began on a Thursday.
  return {.hour = (seconds_since_1970 - days * 86'400) / 3600,
          .day = static_cast<int>(since_monday -
                                  days_of_week * std::floor(since_monday / days_of_week))};
}

Passages passages_of(std::span<const datasets::Recording> recordings,
                     std::span<const datasets::Stretch> stretches, const Columns& columns) {
  Passages passages;
  for (auto [index, rows] : stretches) {
    const datasets::Recording& recording = recordings[index];
    const std::int64_t earliest = recording.unbroken_around(rows.begin).begin;
    if (!columns.holds_readings()) {
      // An older model starts at a row of its own, with nothing to hold.
      while (rows.size() > 0 && !recording.is_complete(rows.begin)) ++rows.begin;
      if (rows.size() > 0) passages.push_back({&recording, rows, {rows}});
      continue;
    }
    if (passages.empty() || passages.back().recording != &recording ||
        passages.back().rows.end <= earliest)
      passages.push_back({&recording, {std::max(earliest, rows.begin - columns.lead), 0}, {}});
    passages.back().rows.end = rows.end;
    passages.back().stretches.push_back(rows);
  }
  return passages;
}

Past::Past(const Passage& passage, const Columns& columns)
    : recording_(*passage.recording),
      columns_(columns),
      row_(passage.rows.begin - 1),
      first_(recording_.columns, -1),
      latest_(recording_.columns, -1) {}

void Past::advance() {
  const std::span<const double> values = recording_.row(++row_);
  for (std::size_t column = 0; column < values.size(); ++column) {
    if (std::isnan(values[column])) continue;
    if (latest_[column] < 0 || row_ - latest_[column] > datasets::held_rows + 1)
      first_[column] = row_;
    latest_[column] = row_;
  }
  if (columns_.clock) clock_ = Clock::at(recording_.stamps.seconds_at(row_).value_or(0));
}

bool Past::is_usable() const {
  return std::ranges::all_of(
      std::span(latest_).first(columns_.inputs.size()),
      [&](std::int64_t row) { return row >= 0 && row_ - row <= datasets::held_rows; });
}

double Past::reading(std::size_t column, int delay) const {
  if (latest_[column] < 0) return NAN;
  std::int64_t row = std::clamp(row_ - delay, first_[column], latest_[column]);
  while (std::isnan(recording_.row(row)[column])) --row;
  return recording_.row(row)[column];
}

double Past::scaled(std::size_t input) const {
  return (reading(input) - columns_.inputs[input].mean) / columns_.inputs[input].deviation;
}

double Past::sum(const Filter& filter) const {
  double sum = filter.constant;
  for (const auto& [input, delay, weight] : filter.terms) {
    const Columns::Input& scale = columns_.inputs[input];
    sum += weight * (reading(input, delay) - (delay > 0 ? reading(input) : scale.mean)) /
           scale.deviation;
  }
  if (!filter.hours.empty()) {
    const auto hour = static_cast<std::size_t>(clock_.hour);
    sum += std::lerp(filter.hours[hour % hours_of_day], filter.hours[(hour + 1) % hours_of_day],
                     clock_.hour - static_cast<double>(hour));
  }
  return filter.days.empty() ? sum : sum + filter.days[clock_.day];
}

void each_origin(const Passages& passages, const Columns& columns,
                 const std::function<void(const Origin&)>& visit) {
  for (const Passage& passage : passages) {
    Past past(passage, columns);
    for (const datasets::RowRange stretch : passage.stretches) {
      if (stretch.size() <= columns.horizon) continue;
      // Usable rows just before a stretch belong to another split, and lead in to this one.
      const std::int64_t first = [&] {
        std::int64_t since = past.row() + 1;
        for (Past ahead = past; ahead.row() + 1 < stretch.begin;) {
          ahead.advance();
          if (!ahead.is_usable()) since = ahead.row() + 1;
        }
        return since;
      }();
      while (past.row() + 1 < stretch.end - columns.horizon) {
        past.advance();
        if (past.row() < first) continue;
        visit({passage, past, past.row() == first,
               past.row() < stretch.begin ? std::span<const double>()
                                          : passage.recording->row(past.row() + columns.horizon)});
      }
    }
  }
}

Targets::Targets(const datasets::Recordings& source, const Columns& columns) : columns_(columns) {
  for (const Columns::Output& output : columns.outputs)
    positions_.push_back(source.position_of(output.name));
}

double Targets::truth(const Origin& origin, std::size_t output) const {
  return origin.later.empty() ? NAN : origin.later[positions_[output]];
}

double Targets::scaled(const Origin& origin, std::size_t output) const {
  const Columns::Output& own = columns_.outputs[output];
  const double now = own.input < 0 ? 0 : origin.past.reading(own.input);
  return (truth(origin, output) - now - own.mean) / own.deviation;
}

}  // namespace brood::series
