// Dates and time stamps as people, loggers, brokers and spreadsheets write them.
#pragma once

#include <chrono>
#include <optional>
#include <string>

namespace brood {

using Day = std::chrono::sys_days;

/// How to read 01/02/2024.
enum class DateOrder { day_first, month_first };

/// A date, a time of day, or both.
struct Stamp {
  std::optional<Day> day = {};
  std::optional<double> seconds = {};  // Since that day's midnight.
  int zone_seconds = 0;                // How far its zone is ahead of UTC.
  bool tells_zone = false;             // As an offset or as UTC. A name like CEST tells too little.
};

/// Dates such as 2024-02-01, 1 Feb 2024, 2024-02, 2024-Q1 and 2024-W05, and times such as 13:05,
/// 1:05:09.25 PM, 13-05-09+01:00 and 2 days 13:05:09. A bare number is none.
std::optional<Stamp> stamp_in(std::string_view text, DateOrder order);
/// 18.05.00, which only its column can tell from a date.
std::optional<Stamp> dotted_time_in(std::string_view text);
/// 20240201, 202402011305 or 20240201130509.
std::optional<Stamp> compact_stamp_in(std::string_view text);

/// The day of any of these, or of a spreadsheet's 45323.
std::optional<Day> day_in(std::string_view text, DateOrder order);
/// As 2024-02-01.
std::string text_of(Day day);

}  // namespace brood
