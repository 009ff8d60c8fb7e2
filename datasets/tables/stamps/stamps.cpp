#include "datasets/tables/stamps/stamps.hpp"

#include <fmt/format.h>

#include <cmath>

#include "datasets/tables/dates.hpp"
#include "datasets/tables/stamps/survey.hpp"

namespace brood::datasets {
namespace {

constexpr long double day_seconds = 86'400;

Day day_at(long double seconds) {
  return Day(std::chrono::days(std::llround(std::floor(seconds / day_seconds))));
}

long double since_midnight(long double seconds) {
  return seconds - std::floor(seconds / day_seconds) * day_seconds;
}

/// A month's last day stays its last.
long double months_later(long double seconds, std::int64_t count) {
  using namespace std::chrono;
  const year_month_day date(day_at(seconds));
  const year_month month = date.year() / date.month() + months(count);
  const bool ends_month = date.day() == (date.year() / date.month() / last).day();
  const Day day =
      ends_month || !(month / date.day()).ok() ? Day(month / last) : Day(month / date.day());
  return day_seconds * day.time_since_epoch().count() + since_midnight(seconds);
}

long double later_on_workdays(long double seconds, long double span) {
  const long double since_monday = seconds + 3 * day_seconds;  // 1970 began on a Thursday.
  const long double in_week =
      since_monday - std::floor(since_monday / (7 * day_seconds)) * 7 * day_seconds;
  return seconds + span + 2 * day_seconds * std::floor((in_week + span) / (5 * day_seconds));
}

/// With as many decimals of a second as it needs, up to six.
std::string time_text(long double seconds) {
  const std::int64_t micros = std::llround(since_midnight(seconds) * 1e6L);
  const std::int64_t whole = micros / 1'000'000;
  std::string text = fmt::format("{:02}:{:02}:{:02}.{:06}", whole / 3600, whole / 60 % 60,
                                 whole % 60, micros % 1'000'000);
  text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text;
}

/// Steps were measured in floats, whose last digits would show: 0.1 is 0.100000001.
long double tidied(double step) {
  return step == std::round(step) ? step : std::stold(fmt::format("{:.6g}", step));
}

}  // namespace

std::optional<double> Stamps::seconds_at(std::int64_t row) const {
  if (empty() || form == Form::time_of_day) return std::nullopt;
  const auto ticks = form == Form::date ? 1.0 : unix_ticks(times[row]);
  return ticks ? std::optional(static_cast<double>(times[row] / *ticks)) : std::nullopt;
}

std::string Stamps::text(std::int64_t row, std::int64_t steps, const Rate& rate) const {
  if (empty() || (steps > 0 && !rate.is_known())) return "";
  long double time = times[row];
  const long double span = steps * tidied(rate.step);
  if (form == Form::number) {
    time += span * (rate.column.empty() ? unix_ticks(time).value_or(1) : 1);
    return std::abs(time) < 1e15 ? fmt::format("{:.15g}", time) : fmt::format("{:.0f}", time);
  }
  if (form == Form::date && rate.step >= 28 * day_seconds) {
    time = months_later(time, steps * std::llround(rate.step / (30.44 * day_seconds)));
  } else {
    time = skips_weekends ? later_on_workdays(time, span) : time + span;
  }
  time = std::round(time * 1e6L) / 1e6L;
  std::string text = time_text(time);
  if (form == Form::date) {
    if (text == "00:00:00" && rate.step >= day_seconds && zone_seconds.empty())
      return text_of(day_at(time));
    text = fmt::format("{} {}", text_of(day_at(time)), text);
  }
  if (zone_seconds.empty()) return text;
  const int minutes = std::abs(zone_seconds[row]) / 60;
  return fmt::format("{}{}{:02}:{:02}", text, zone_seconds[row] < 0 ? '-' : '+', minutes / 60,
                     minutes % 60);
}

}  // namespace brood::datasets
