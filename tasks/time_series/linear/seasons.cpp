#include "tasks/time_series/linear/seasons.hpp"

#include <fmt/ranges.h>

#include <cmath>
#include <numbers>
#include <set>

#include "tasks/time_series/linear/periods.hpp"

namespace brood::series {
namespace {

constexpr std::chrono::days one_day(1);
constexpr std::chrono::days one_week(days_of_week);
constexpr int most_repeats = 14;
/// A fit takes time in the square of its regressors, so wide files get fewer rows of the past.
constexpr std::size_t most_in_group = 256;
/// Of the days, or the weeks, in the training rows, for the clock to be offered.
constexpr double least_turns = 3;

/// For as many of the delays as fit into a group.
Regressors earlier_values(std::span<const int> inputs, const std::vector<int>& delays) {
  Regressors group;
  for (const int delay : delays) {
    if (group.size() + inputs.size() > most_in_group) break;
    for (const int input : inputs) group.push_back(Filter::of(input, delay));
  }
  return group;
}

/// One for each place of a table of the clock, which is 1 there.
Regressors places_of(std::vector<double> Filter::* table, int places) {
  Regressors group(places);
  for (int place = 0; place < places; ++place) {
    (group[place].*table).resize(places);
    (group[place].*table)[place] = 1;
  }
  return group;
}

void add_waves(std::vector<Columns::Derived>& inputs, std::string_view name,
               std::vector<double> Filter::* table, int places) {
  for (const auto& [wave, quarters] : {std::pair{"sine", 0}, {"cosine", 1}}) {
    Filter filter;
    for (int place = 0; place < places; ++place)
      (filter.*table)
          .push_back(std::sin(std::numbers::pi * (2.0 * place / places + quarters / 2.0)));
    inputs.push_back({fmt::format("{}, {}", name, wave), filter});
  }
}

}  // namespace

Seasons::Seasons(const datasets::Recordings& source, const Columns& columns, bool may_use_clock)
    : columns_(columns), rate_(source.measures().rate) {
  for (const datasets::Stretch& stretch : source.splits.at(Split::train))
    training_rows_ += stretch.rows.size();
  for (const Columns::Output& output : columns.outputs)
    periods_.push_back(periods_of(source, source.position_of(output.name)));
  const auto has_dates = [](const datasets::Recording& one) {
    return one.stamps.seconds_at(0).has_value();
  };
  if (!may_use_clock || !std::ranges::all_of(source.all, has_dates)) return;
  const auto turns_often = [&](std::chrono::days turn) {
    const double rows = rows_in(turn, rate_);
    return rows > 1.5 && static_cast<double>(training_rows_) >= least_turns * rows;
  };
  has_hours_ = turns_often(one_day);
  has_days_ = turns_often(one_week);
}

std::string Seasons::name_of_period(int period) const {
  if (std::abs(rows_in(one_day, rate_) - period) <= 0.5) return " (a day)";
  return std::abs(rows_in(one_week, rate_) - period) <= 0.5 ? " (a week)" : "";
}

bool Seasons::follows_calendar() const {
  return std::ranges::any_of(periods_, [&](const std::vector<int>& periods) {
    return std::ranges::any_of(periods,
                               [&](int period) { return !name_of_period(period).empty(); });
  });
}

std::string Seasons::describe() const {
  std::vector<std::string> parts;
  for (std::size_t output = 0; output < periods_.size(); ++output) {
    std::vector<std::string> periods;
    for (const int period : periods_[output])
      periods.push_back(fmt::format("{} rows{}", period, name_of_period(period)));
    if (!periods.empty())
      parts.push_back(
          fmt::format("{} of {}", fmt::join(periods, " and "), columns_.outputs[output].name));
  }
  return parts.empty() ? "No period was found."
                       : fmt::format("Periods: {}.", fmt::join(parts, "; "));
}

int Seasons::delay_of_season(int period) const {
  return (period - columns_.horizon % period) % period;
}

int Seasons::repeats_of(int period) const {
  const auto in_training = static_cast<int>(training_rows_ / 6 / period);
  return std::clamp(std::min(max_reach / period, in_training), 1, most_repeats);
}

Filter Seasons::mean_over_periods(int input, int period, int repeats, int from) const {
  Filter mean;
  for (int back = period; back <= repeats * period; back += period) {
    mean.add_difference(input, std::min(back + from, max_reach), 1.0 / repeats);
    mean.add_difference(input, back, -1.0 / repeats);
  }
  return mean;
}

/// How the column usually moves up to the forecast row, and how it usually came to the current one.
/// Means follow a rhythm that changes over the year, which fixed weights of the hours cannot.
Regressors Seasons::profile_of(int input, int period) const {
  const int ahead = columns_.horizon % period;
  Regressors group;
  for (const int repeats : std::set{(repeats_of(period) + 1) / 2, repeats_of(period)}) {
    for (const int from : {1, 2, 3})
      group.push_back(mean_over_periods(input, period, repeats, from));
    for (int shift = 0; shift < 3; ++shift) {
      Filter change = mean_over_periods(input, period, repeats, shift - ahead);
      change.add(mean_over_periods(input, period, repeats, shift), -1);
      // Whole periods ahead there is no usual change, but there is a usual level.
      for (int back = period; ahead == 0 && back <= repeats * period; back += period)
        change.add_difference(input, std::min(back + shift, max_reach), 1.0 / repeats);
      group.push_back(change);
    }
  }
  return group;
}

/// The values that lie whole periods before the forecast row, and before the current one.
Regressors Seasons::seasons_of(int input, std::span<const int> periods, int most) const {
  std::set<int> delays;
  for (const int period : periods) {
    for (int back = period; back <= std::min(most, repeats_of(period)) * period; back += period)
      delays.insert({back, back - columns_.horizon % period});
  }
  return earlier_values({&input, 1}, {delays.begin(), delays.end()});
}

std::vector<Regressors> Seasons::regressors(std::size_t output) const {
  const int own = columns_.outputs[output].input;
  const std::vector<int>& periods = periods_[output];
  std::vector<int> others;
  for (int input = 0; input < std::ssize(columns_.inputs); ++input) {
    if (input != own) others.push_back(input);
  }
  const auto own_values = [&](int first, int last) {
    std::vector<int> delays;
    for (int delay = first; own >= 0 && delay <= std::min<std::int64_t>(last, training_rows_ / 8);
         ++delay)
      delays.push_back(delay);
    return earlier_values({&own, 1}, delays);
  };
  const bool has_own_seasons = own >= 0 && !periods.empty();
  Regressors seasons_of_others;
  for (const int input : others) {
    const Regressors some = seasons_of(input, periods, 1);
    if (seasons_of_others.size() + some.size() <= most_in_group)
      seasons_of_others.insert(seasons_of_others.end(), some.begin(), some.end());
  }
  const std::vector<int> between{4, 6, 7, 8, 9, 11, 12, 13, 14, 15, 16, 17, 18, 19};
  std::vector groups{
      own_values(1, 10),
      own_values(11, 26),
      has_own_seasons ? profile_of(own, periods[0]) : Regressors(),
      has_own_seasons ? seasons_of(own, periods, days_of_week) : Regressors(),
      own_values(27, 170),
      has_hours_ ? places_of(&Filter::hours, hours_of_day) : Regressors(),
      earlier_values(others, {1, 2, 3, 5, 10, 20}),
      others.size() * 20 <= most_in_group ? earlier_values(others, between) : Regressors(),
      seasons_of_others,
      has_days_ ? places_of(&Filter::days, days_of_week) : Regressors(),
      own_values(0, 0)};
  // Levels drift, so they come last, unless the output has no past of its own to go by.
  groups.insert(own >= 0 ? groups.end() : groups.begin(), earlier_values(others, {0}));
  return groups;
}

std::vector<Columns::Derived> Seasons::inputs_for_graphs(bool with_clock) const {
  std::vector<Columns::Derived> inputs;
  for (std::size_t output = 0; output < periods_.size(); ++output) {
    // An output that is no input can be told only by the seasons of another column.
    const int input = std::max(columns_.outputs[output].input, 0);
    const std::string& name = columns_.inputs[input].name;
    const bool is_only_output = periods_.size() == 1 && columns_.outputs[0].input >= 0;
    const auto add = [&](const std::string& what, const Filter& filter) {
      const std::string whole = is_only_output ? what : fmt::format("{}, {}", name, what);
      if (!filter.terms.empty() && std::ranges::count(inputs, whole, &Columns::Derived::name) == 0)
        inputs.push_back({whole, filter});
    };
    for (const int period : periods_[output]) {
      const int ahead = columns_.horizon % period;
      for (int back = period; back <= std::min(2, repeats_of(period)) * period; back += period)
        add(fmt::format("{} rows back", back - ahead), Filter::of(input, back - ahead));
      if (ahead == 0) continue;
      add(fmt::format("usual change in periods of {}", period),
          mean_over_periods(input, period, repeats_of(period), -ahead));
    }
  }
  if (with_clock && has_hours_) add_waves(inputs, "hour", &Filter::hours, hours_of_day);
  if (with_clock && has_days_) add_waves(inputs, "weekday", &Filter::days, days_of_week);
  return inputs;
}

}  // namespace brood::series
