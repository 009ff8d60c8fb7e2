#include "datasets/tables/dates.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <vector>

namespace brood {
namespace {

constexpr std::size_t max_stamp_size = 100;
constexpr std::string_view decimal_digits = "0123456789";

/// A run of digits in a stamp.
struct DigitRun {
  /// -1 if it is too long for a part of a date.
  int value() const {
    if (digits.size() > 8) return -1;
    int sum = 0;
    for (const char digit : digits) sum = 10 * sum + (digit - '0');
    return sum;
  }

  std::string_view digits;
  char before = ' ';
};
using DigitRuns = std::span<const DigitRun>;

struct StampParts {
  bool has(std::string_view word) const { return std::ranges::count(words, word) > 0; }

  /// From 1, or 0 if no word is one. English and German.
  int named_month() const {
    constexpr std::array<std::pair<std::string_view, int>, 17> months{{{"jan", 1},
                                                                       {"feb", 2},
                                                                       {"mar", 3},
                                                                       {"mär", 3},
                                                                       {"mrz", 3},
                                                                       {"apr", 4},
                                                                       {"may", 5},
                                                                       {"mai", 5},
                                                                       {"jun", 6},
                                                                       {"jul", 7},
                                                                       {"aug", 8},
                                                                       {"sep", 9},
                                                                       {"oct", 10},
                                                                       {"okt", 10},
                                                                       {"nov", 11},
                                                                       {"dec", 12},
                                                                       {"dez", 12}}};
    for (const std::string& word : words) {
      for (const auto& [start, month] : months) {
        if (word.starts_with(start)) return month;
      }
    }
    return 0;
  }

  std::vector<DigitRun> numbers;
  std::vector<std::string> words;  // In lower case, and without the dots of a.m. and p.m.
};

StampParts stamp_parts(std::string_view text) {
  const auto is_letter = [&](std::size_t at) {
    const auto byte = static_cast<unsigned char>(text[at]);
    return std::isalpha(byte) != 0 || byte == 0xc3 || byte == 0xa4;  // The last two make an ä.
  };
  StampParts parts;
  parts.numbers.reserve(9);
  for (std::size_t at = 0; at < text.size();) {
    if (text[at] >= '0' && text[at] <= '9') {
      const std::size_t end = std::min(text.find_first_not_of(decimal_digits, at), text.size());
      parts.numbers.push_back({text.substr(at, end - at), at > 0 ? text[at - 1] : ' '});
      at = end;
    } else if (is_letter(at)) {
      std::string& word = parts.words.emplace_back();
      for (; at < text.size() && (is_letter(at) || text[at] == '.'); ++at) {
        if (text[at] != '.')
          word += static_cast<char>(std::tolower(static_cast<unsigned char>(text[at])));
      }
    } else {
      ++at;
    }
  }
  return parts;
}

std::optional<Day> day_from(const DigitRun& year, int month, int day) {
  const std::size_t digits = year.digits.size();
  if ((digits != 2 && digits != 4) || month < 1 || month > 12 || day < 1 || day > 31)
    return std::nullopt;
  const int century = digits == 4 ? 0 : year.value() < 69 ? 2000 : 1900;  // As POSIX has it.
  const auto date = std::chrono::year(century + year.value()) / month / day;
  return date.ok() ? std::optional(Day(date)) : std::nullopt;
}

/// The Monday of ISO 8601's week.
std::optional<Day> week_from(const DigitRun& year, int week) {
  const auto fourth = day_from(year, 1, 4);
  if (!fourth || week < 1 || week > 53) return std::nullopt;
  return *fourth - (std::chrono::weekday(*fourth) - std::chrono::Monday) +
         std::chrono::weeks(week - 1);
}

/// Takes the date's numbers off `numbers`, which is not empty.
std::optional<Day> take_date(DigitRuns& numbers, const StampParts& parts, DateOrder order) {
  const DigitRuns all = numbers;
  const auto take = [&](std::size_t count, std::optional<Day> day) {
    numbers = numbers.subspan(count);
    return day;
  };
  const bool year_first = all[0].digits.size() == 4;
  if (const int month = parts.named_month(); month > 0) {
    if (all.size() == 1) return take(1, year_first ? day_from(all[0], month, 1) : std::nullopt);
    if (year_first) return take(2, day_from(all[0], month, all[1].value()));
    const bool time_follows_day =
        all.size() > 2 && all[2].before == ':' && all[1].digits.size() < 3;
    if (!time_follows_day) return take(2, day_from(all[1], month, all[0].value()));
    // As ctime writes it, with the year last, or syslog, with none.
    const bool has_year = all.back().digits.size() == 4 && all.back().before == ' ';
    if (has_year) numbers = numbers.first(all.size() - 1);
    return take(1, day_from(has_year ? all.back() : DigitRun{"2000"}, month, all[0].value()));
  }
  if (const std::string_view digits = all[0].digits; digits.size() == 8) {
    return take(1, day_from({digits.substr(0, 4)}, DigitRun{digits.substr(4, 2)}.value(),
                            DigitRun{digits.substr(6)}.value()));
  }
  if (all.size() == 2 && year_first) {
    const int period = all[1].value();
    if (parts.has("w")) return take(2, week_from(all[0], period));
    if (parts.has("q")) return take(2, day_from(all[0], 3 * period - 2, 1));
    return take(2, all[1].before == '-' || all[1].before == '/' ? day_from(all[0], period, 1)
                                                                : std::nullopt);
  }
  if (all.size() == 2 && all[1].before == '/' && all[1].digits.size() == 4)
    return take(2, day_from(all[1], all[0].value(), 1));
  if (all.size() < 3) return std::nullopt;
  if (year_first) return take(3, day_from(all[0], all[1].value(), all[2].value()));
  const std::size_t day = order == DateOrder::day_first ? 0 : 1;
  return take(3, day_from(all[2], all[1 - day].value(), all[day].value()));
}

/// Takes hours, minutes, seconds and their fraction off `numbers`, as far as they are there.
std::optional<double> take_time(DigitRuns& numbers, const StampParts& parts) {
  std::array<int, 3> time{};
  std::size_t count = 0;
  if (const std::string_view digits = numbers[0].digits; digits.size() == 4 || digits.size() == 6) {
    for (; 2 * count < digits.size(); ++count)
      time.at(count) = DigitRun{digits.substr(2 * count, 2)}.value();
    numbers = numbers.subspan(1);
  } else {
    const char separator = numbers.size() > 1 ? numbers[1].before : ':';
    const auto goes_on = [&] { return numbers[count].before == separator && separator != '+'; };
    for (; count < std::min<std::size_t>(3, numbers.size()) && (count == 0 || goes_on()); ++count)
      time.at(count) = numbers[count].value();
    numbers = numbers.subspan(count);
  }
  if (std::ranges::min(time) < 0 || time[1] > 59 || time[2] > 60) return std::nullopt;

  double fraction = 0;
  if (!numbers.empty() && std::string_view(".,:_").find(numbers[0].before) != std::string::npos) {
    const DigitRun first_digits{numbers[0].digits.substr(0, 8)};
    fraction = first_digits.value() / std::pow(10.0, first_digits.digits.size());
    numbers = numbers.subspan(1);
    if (count == 2) time = {0, time[0], time[1]};  // A spreadsheet's 59:30.5.
  }
  if (parts.has("am") || parts.has("pm")) time[0] = time[0] % 12 + (parts.has("pm") ? 12 : 0);
  return 3600.0 * time[0] + 60 * time[1] + time[2] + fraction;
}

/// Of a zone that has only a name, all that matters here is whether it is summer time.
std::optional<int> zone_seconds_in(DigitRuns numbers, const StampParts& parts) {
  if (numbers.empty()) {
    const auto is_summer = [](const std::string& zone) {
      return zone.ends_with("dt") || zone == "cest" || zone == "mesz" || zone == "bst" ||
             zone == "eest" || zone == "west";
    };
    return std::ranges::any_of(parts.words, is_summer) ? 3600 : 0;
  }
  const DigitRun& first = numbers[0];
  if ((first.before != '+' && first.before != '-') || first.digits.size() > 4 ||
      numbers.size() > 2 || numbers.back().digits.size() > 4)
    return std::nullopt;
  const int minutes = first.digits.size() > 2
                          ? first.value() / 100 * 60 + first.value() % 100
                          : first.value() * 60 + (numbers.size() > 1 ? numbers[1].value() : 0);
  return (first.before == '-' ? -60 : 60) * minutes;
}

std::optional<Stamp> stamp_from(const StampParts& parts, DateOrder order) {
  DigitRuns numbers = parts.numbers;
  if (numbers.empty()) return std::nullopt;
  Stamp stamp;
  double days_passed = 0;
  if ((parts.has("days") || parts.has("day")) && numbers.size() > 2 && numbers[2].before == ':') {
    days_passed = numbers[0].value();
    numbers = numbers.subspan(1);
  }
  // EXIF has colons in its dates too.
  const bool starts_with_time =
      numbers.size() > 1 && numbers[1].before == ':' && numbers[0].digits.size() < 4;
  if (!starts_with_time) {
    stamp.day = take_date(numbers, parts, order);
    if (!stamp.day) return std::nullopt;
    if (numbers.empty()) return stamp;
  }
  const auto seconds = take_time(numbers, parts);
  if (!seconds) return std::nullopt;
  stamp.seconds = 86'400 * days_passed + *seconds;
  if (starts_with_time && numbers.size() > 1 && numbers[0].before == ' ') {
    stamp.day = take_date(numbers, parts, order);
    if (!stamp.day) return std::nullopt;
  }
  const auto zone = zone_seconds_in(numbers, parts);
  if (!zone) return std::nullopt;
  stamp.zone_seconds = *zone;
  stamp.tells_zone = !numbers.empty() || parts.has("z") || parts.has("utc") || parts.has("gmt");
  return stamp;
}

bool is_all_digits(std::string_view text) {
  return text.find_first_not_of(decimal_digits) == std::string_view::npos;
}

}  // namespace

std::optional<Stamp> stamp_in(std::string_view text, DateOrder order) {
  const bool is_bare_number = text.find_first_not_of("0123456789.,") == std::string_view::npos &&
                              std::ranges::count(text, '.') < 2;
  if (text.size() > max_stamp_size || is_bare_number) return std::nullopt;
  return stamp_from(stamp_parts(text), order);
}

std::optional<Stamp> dotted_time_in(std::string_view text) {
  if (text.size() > max_stamp_size || text.find_first_not_of("0123456789.,") != std::string::npos)
    return std::nullopt;
  const StampParts parts = stamp_parts(text);
  DigitRuns numbers = parts.numbers;
  const auto follows_dot = [](const DigitRun& run) {
    return run.before == '.' && run.digits.size() == 2;
  };
  if (numbers.size() < 3 || numbers[0].digits.size() > 2 || numbers[0].value() > 24 ||
      !follows_dot(numbers[1]) || !follows_dot(numbers[2]))
    return std::nullopt;
  const auto seconds = take_time(numbers, parts);
  return seconds && numbers.empty() ? std::optional(Stamp{.seconds = seconds}) : std::nullopt;
}

std::optional<Stamp> compact_stamp_in(std::string_view text) {
  if (!is_all_digits(text) || (text.size() != 8 && text.size() != 12 && text.size() != 14) ||
      !(text.starts_with("19") || text.starts_with("20")))
    return std::nullopt;
  StampParts parts{.numbers = {{text.substr(0, 8)}}, .words = {}};
  if (text.size() > 8) parts.numbers.push_back({text.substr(8)});
  return stamp_from(parts, DateOrder::day_first);
}

std::optional<Day> day_in(std::string_view text, DateOrder order) {
  if (text.size() == 5 && is_all_digits(text))
    return Day(std::chrono::year(1899) / 12 / 30) + std::chrono::days(DigitRun{text}.value());
  const auto stamp = is_all_digits(text) ? compact_stamp_in(text) : stamp_in(text, order);
  return stamp ? stamp->day : std::nullopt;
}

std::string text_of(Day day) {
  const std::chrono::year_month_day date(day);
  return fmt::format("{:04}-{:02}-{:02}", static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()));
}

}  // namespace brood
