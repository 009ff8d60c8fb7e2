#include "datasets/tables/stamps/time_steps.hpp"

#include <algorithm>

#include "datasets/tables/stamps/runs.hpp"

namespace brood::datasets {
namespace {

constexpr std::string_view unchecked_advice =
    "set the problem's time_column to the right column, or to none to take the rows as they come";
constexpr float weekend_seconds = 2 * 86'400;
constexpr std::size_t steps_sampled = 10'000;
constexpr std::size_t min_steps_of_rate = 4;

bool falls_on(const Instant& instant, std::chrono::weekday day) {
  return instant.day && std::chrono::weekday(*instant.day) == day;
}

}  // namespace

void TimeSteps::add(const Table::Row& row) {
  const auto now = columns_->read(row);
  const auto stamp = [&] {
    return fmt::format("{}: \"{}\" in {}", row.place(), columns_->text(row), columns_->name());
  };
  if (!now)
    throw Error("{} is no time stamp like the others; mend it, or {}", stamp(), unchecked_advice);
  if (!last_) first_time_ = now->time;
  if (last_) {
    long double step = direction_ * (now->time - last_->time);
    if (starts_run(*last_, *now)) {
      run_starts_.push_back(std::ssize(steps_) + 1);
      first_time_ = now->time;
      step = steps_.back();
    }
    const bool starts_again =
        step < 0 && step + now->period > 0 && step + now->period <= now->period / 4;
    if (starts_again) step += now->period;
    if (step < 0) {
      throw Error(
          "{} is out of order, as line {} is {}; sort the rows by their time. If the "
          "clock was set back, cut the file in two there. If it has several sensors, name their "
          "column in the problem's sensor_column. Or {}",
          stamp(), last_line_, direction_ > 0 ? "later" : "earlier", unchecked_advice);
    }
    if (step == 0) {
      throw Error(
          "{} repeats the stamp of line {}; remove one of the rows. If the file has several "
          "sensors, name their column in the problem's sensor_column. Or {}",
          stamp(), last_line_, unchecked_advice);
    }
    steps_.push_back(static_cast<float>(std::min(step, 1e30L)));
    spans_weekend_.push_back(falls_on(direction_ > 0 ? *last_ : *now, std::chrono::Friday) &&
                             falls_on(direction_ > 0 ? *now : *last_, std::chrono::Monday));
  }
  has_row_on_weekend_ = has_row_on_weekend_ || falls_on(*now, std::chrono::Saturday) ||
                        falls_on(*now, std::chrono::Sunday);
  stamps_.times.push_back(now->time + now->zone_seconds);
  if (now->tells_zone) stamps_.zone_seconds.push_back(now->zone_seconds);
  last_ = now;
  last_line_ = row.line();
}

bool TimeSteps::starts_run(const Instant& last, const Instant& now) const {
  const std::int64_t rows = std::ssize(steps_) + 1 - (run_starts_.empty() ? 0 : run_starts_.back());
  return !now.day && now.period == 0 && rows >= min_rows_of_run &&
         starts_anew(direction_ * first_time_, direction_ * last.time, direction_ * now.time);
}

Rate TimeSteps::rate() const {
  if (!last_ || steps_.size() < min_steps_of_rate) return {};
  if (last_->day || last_->period > 0) return {.step = usual_step()};
  if (const auto ticks = unix_ticks(last_->time)) return {.step = usual_step() / *ticks};
  return {.step = usual_step(), .column = columns_->name()};
}

std::optional<std::pair<double, double>> TimeSteps::dates() const {
  if (!last_ || !last_->day) return std::nullopt;
  return std::minmax({static_cast<double>(first_time_), static_cast<double>(last_->time)});
}

Stamps TimeSteps::take_stamps() {
  if (last_ && last_->period > 0) stamps_.form = Stamps::Form::time_of_day;
  if (last_ && last_->day) stamps_.form = Stamps::Form::date;
  if (stamps_.zone_seconds.size() < stamps_.times.size()) stamps_.zone_seconds.clear();
  stamps_.skips_weekends = !has_row_on_weekend_ && std::ranges::count(spans_weekend_, true) > 0;
  return std::move(stamps_);
}

/// The median.
float TimeSteps::usual_step() const {
  std::vector<float> some;
  for (std::size_t i = 0; i < steps_.size(); i += (steps_.size() / steps_sampled) | 1)
    some.push_back(steps_[i]);
  std::ranges::sort(some);
  return some[(some.size() - 1) / 2];
}

std::vector<std::int64_t> TimeSteps::rows_after_gaps(std::string_view recording) const {
  if (steps_.empty()) return {};
  const float usual = usual_step();
  std::vector<std::int64_t> rows;
  std::size_t short_steps = 0;
  for (std::size_t i = 0; i < steps_.size(); ++i) {
    const float idle = spans_weekend_[i] && !has_row_on_weekend_ ? weekend_seconds : 0;
    if (steps_[i] - idle > 1.5F * usual) rows.push_back(static_cast<std::int64_t>(i) + 1);
    if (steps_[i] < 0.5F * usual) ++short_steps;
  }
  const std::size_t uneven = rows.size() + short_steps;
  if (uneven > std::max<std::size_t>(steps_.size() / 4, 2)) {
    throw Error(
        "{}: the stamps in {} are not evenly spaced, as {} of {} steps are far from the usual one; "
        "resample the rows. If they are of several sensors, name their column in the problem's "
        "sensor_column. Or {}",
        recording, columns_->name(), uneven, steps_.size(), unchecked_advice);
  }
  return rows;
}

}  // namespace brood::datasets
