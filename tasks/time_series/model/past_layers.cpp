#include "tasks/time_series/model/past_layers.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "datasets/tables/recordings/recording.hpp"

namespace brood::series {
namespace {

/// How many earlier values are kept of each value of the row. One is needed to hold it.
std::vector<std::size_t> depths_of(const Columns& columns) {
  std::vector<std::size_t> depths(columns.row_size(), 1);
  for (const Columns::Derived& derived : columns.derived) {
    for (const Filter::Term& term : derived.filter.terms)
      depths[term.input] = std::max<std::size_t>(depths[term.input], term.delay);
  }
  return depths;
}

Symbol part_of(const Symbol& whole, std::size_t first, std::size_t count) {
  std::vector<nn::Element> elements;
  for (std::size_t i = first; i < first + count; ++i) elements.push_back(whole[i]);
  return whole.gather(elements);
}

/// For each full hour from 0 to 24, and then each day: 1 at that time, and falling to 0 at its
/// neighbours.
Symbol clock_places(const Symbol& held) {
  std::vector<nn::Element> times(hours_of_day + 1, held[held.size() - 2]);
  times.resize(times.size() + days_of_week, held[held.size() - 1]);
  std::vector<float> shifts;
  for (const int places : {hours_of_day + 1, days_of_week}) {
    for (int place = 0; place < places; ++place) shifts.push_back(static_cast<float>(-place));
  }
  const Symbol offsets = held.gather(times) + shifts;
  const Symbol distances = offsets.positive_part() + (offsets * -1).positive_part();
  return (distances * -1 + 1).positive_part();
}

/// One dense layer over all the values that some filter reads. `value_of` finds a term's.
Symbol add_filters(const Columns& columns, const Symbol& held, const auto& value_of) {
  std::map<std::pair<int, int>, std::size_t> places;
  for (const Columns::Derived& derived : columns.derived) {
    for (const Filter::Term& term : derived.filter.terms) places[{term.input, term.delay}];
  }
  places[{0, 0}];  // A layer needs a source, even if every filter is a constant.
  std::vector<nn::Element> values;
  for (auto& [term, place] : places) {
    place = values.size();
    values.push_back(value_of(term.first, term.second));
  }
  const std::size_t first_hour = values.size();
  if (columns.clock) {
    const Symbol clock = clock_places(held);
    for (std::size_t i = 0; i < clock.size(); ++i) values.push_back(clock[i]);
  }

  std::vector<float> weights(columns.derived.size() * values.size());
  std::vector<float> constants;
  for (const Columns::Derived& derived : columns.derived) {
    const Filter& filter = derived.filter;
    const auto own = std::span(weights).subspan(constants.size() * values.size());
    for (const auto& [input, delay, weight] : filter.terms)
      own[places.at({input, delay})] = static_cast<float>(weight);
    for (std::size_t hour = 0; !filter.hours.empty() && hour <= hours_of_day; ++hour)
      own[first_hour + hour] = static_cast<float>(filter.hours[hour % hours_of_day]);
    for (std::size_t day = 0; day < filter.days.size(); ++day)
      own[first_hour + hours_of_day + 1 + day] = static_cast<float>(filter.days[day]);
    constants.push_back(static_cast<float>(filter.constant));
  }
  return Symbol{held.model, add_dense(*held.model, held.gather(values).layer, weights)} + constants;
}

}  // namespace

/// The state has a flag for a gap, then for each value of the row how much longer it may be held,
/// and then each one's earlier values, the latest first.
std::size_t PastLayers::state_size(const Columns& columns) {
  const std::vector<std::size_t> depths = depths_of(columns);
  return 1 + depths.size() + std::reduce(depths.begin(), depths.end());
}

PastLayers PastLayers::add(const Columns& columns, const Symbol& scaled, const Symbol& state,
                           std::size_t first) {
  const std::vector<std::size_t> depths = depths_of(columns);
  std::vector<std::size_t> starts(depths.size());
  std::exclusive_scan(depths.begin(), depths.end(), starts.begin(), std::size_t{0});
  const Symbol rows_left = part_of(state, first + 1, depths.size());
  const Symbol stored = part_of(state, first + 1 + depths.size(), starts.back() + depths.back());
  const auto along_past = [&](const Symbol& row) {
    std::vector<nn::Element> elements;
    for (std::size_t i = 0; i < depths.size(); ++i)
      elements.insert(elements.end(), depths[i], row[i]);
    return row.gather(elements);
  };

  std::vector<nn::Element> latest;
  latest.reserve(starts.size());
  for (const std::size_t start : starts) latest.push_back(stored[start]);
  const Symbol held = scaled.or_else(state.gather(latest));
  const Symbol zeros = rows_left * 0;
  const Symbol missing = scaled.or_else(zeros + 1) - scaled.or_else(zeros);
  constexpr float full = datasets::held_rows + 1;
  const Symbol next_rows_left = ((rows_left + -1).positive_part() + -full) * missing + full;
  const Symbol lacking = (next_rows_left * -1 + 1).positive_part();
  const Symbol in_gap{state.model,
                      add_dense(*state.model, lacking.layer, std::vector<float>(depths.size(), 1))};

  // At the start, and after its gap, a column's whole past is its current value.
  const Symbol current = along_past(held);
  const Symbol earlier = stored.where(along_past(rows_left)).or_else(current);
  const Symbol differences = earlier - current;
  const Symbol derived = add_filters(columns, held, [&](int input, int delay) {
    return delay == 0 ? held[input] : differences[starts[input] + delay - 1];
  });

  std::vector<nn::Element> next_state{in_gap[0]};
  for (std::size_t i = 0; i < depths.size(); ++i) next_state.push_back(next_rows_left[i]);
  for (std::size_t i = 0; i < depths.size(); ++i) {
    next_state.push_back(held[i]);
    for (std::size_t back = 0; back + 1 < depths[i]; ++back)
      next_state.push_back(earlier[starts[i] + back]);
  }
  return {.held = held,
          .missing = missing,
          .derived = derived,
          .is_usable = in_gap * -1 + 1,
          .follows_a_gap = part_of(state, first, 1),
          .next_state = next_state};
}

}  // namespace brood::series
