#include "datasets/tables/stamps/time_columns.hpp"

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <charconv>
#include <cmath>
#include <map>
#include <numeric>

namespace brood::datasets {
namespace {

using Kind = TimeColumns::Kind;
using Part = TimeColumns::Part;
using Parts = std::vector<Part>;

/// Each takes a pass through the table.
constexpr int max_counters_tried = 4;
constexpr std::size_t rows_to_tell_direction = 2000;

bool is_one_of(const std::string& word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, word) > 0;
}

/// Whether its numbers, once sorted, nearly all differ and lie evenly apart.
bool counts_evenly(const Table& table, const Survey& survey, std::size_t column) {
  std::vector<double> steps;
  steps.reserve(survey.rows);
  survey.each_row(table, [&](const Table::Row& row) {
    if (const auto number = number_in(row.text(column))) steps.push_back(*number);
  });
  if (steps.size() < std::max<std::size_t>(survey.rows, 10)) return false;
  std::ranges::sort(steps);
  std::adjacent_difference(steps.begin(), steps.end(), steps.begin());
  steps.erase(steps.begin());
  std::ranges::sort(steps);
  const double low = steps[steps.size() / 10];
  return low > 0 && steps[steps.size() - 1 - steps.size() / 10] < 1.5 * low;
}

/// The first column of each sort that can be a stamp, or a part of one.
class TimeCandidates {
 public:
  TimeCandidates(const Table& table, const Survey& survey, std::size_t values) {
    // Columns with a telling name go first.
    for (const bool named : {true, false}) {
      for (std::size_t column = 0; column < survey.columns.size(); ++column) {
        if ((column >= values && names_a_time(table.names()[column])) == named)
          add(column, table.names()[column], survey.columns[column], named);
      }
    }
  }

  /// The finest stamp that they make up.
  Parts best() const {
    if (has("date and time")) return parts({"date and time"});
    if (has("stamp seconds")) return parts({"stamp seconds", "nanosecond"});
    Parts date = has("date") ? parts({"date"}) : Parts();
    if (date.empty() && has("year") && has("month")) date = parts({"year", "month", "day"});
    const auto after_date = [&](const Parts& time) {
      date.insert(date.end(), time.begin(), time.end());
      return date;
    };
    if (has("time") && (!date.empty() || !has("number")))
      return after_date(parts({"time", "millisecond"}));
    if (has("number")) return parts({"number"});
    if (!date.empty() && has("hour")) return after_date(parts({"hour", "minute", "second"}));
    return date_varies_ || has("month") ? date : Parts();
  }

 private:
  void add(std::size_t column, const std::string& name, const ColumnSurvey& holds, bool named) {
    const auto offer = [&](const char* sort, Kind kind, double seconds = 1) {
      return found_.emplace(sort, Part{column, kind, seconds}).second;
    };
    const auto offer_date = [&](Kind kind) {
      if (offer("date", kind)) date_varies_ = named ? holds.changes > 0 : holds.varies();
    };
    const bool varies = named || holds.varies();
    const bool follows_date = named && has("date") && holds.is_mostly(holds.dotted_times) &&
                              words_of_name(name).back() == "time";
    if (holds.has_dotted_times() || follows_date) {
      if (varies) offer("time", Kind::dotted_time);
      return;
    }
    if (holds.is_mostly(holds.dates)) {
      if (!holds.is_mostly(holds.times)) offer_date(Kind::stamp);
      if (holds.is_mostly(holds.times) && varies) offer("date and time", Kind::stamp);
      return;
    }
    if (holds.is_mostly(holds.times) && varies) offer("time", Kind::stamp);
    if (!holds.is_mostly(holds.numbers)) return;

    const std::vector<std::string> words = words_of_name(name);
    const std::string last = words.empty() ? "" : words.back();
    const std::string whole = boost::join(words, "");
    const bool names_date = is_one_of(whole, {"date", "datum"});
    if (is_one_of(last, {"nanosec", "nsec", "nsecs"})) {
      offer("nanosecond", Kind::count, 1e-9);
    } else if (named && is_one_of(last, {"sec", "secs"})) {
      offer("stamp seconds", Kind::number);
    } else if (named && holds.compact_stamps == holds.numbers) {
      if (names_date) offer_date(Kind::compact_stamp);
      if (!names_date) offer("number", Kind::compact_stamp);
    } else if (named && names_date && holds.unix_times == 0) {
      offer_date(Kind::spreadsheet_day);
    } else if (named && holds.changes > 0) {
      offer("number", Kind::number);
    }
    if (is_one_of(whole, {"year", "yyyy", "jahr"})) offer("year", Kind::year);
    if (is_one_of(whole, {"month", "monat"})) offer("month", Kind::month);
    if (is_one_of(whole, {"day", "tag"})) offer("day", Kind::day);
    if (is_one_of(whole, {"hour", "hr", "stunde"})) offer("hour", Kind::count, 3600);
    if (whole == "minute") offer("minute", Kind::count, 60);
    if (is_one_of(whole, {"second", "sekunde"})) offer("second", Kind::count);
    if (is_one_of(whole, {"ms", "millisecond", "millitm"})) offer("millisecond", Kind::count, 1e-3);
  }

  bool has(const std::string& sort) const { return found_.contains(sort); }

  /// Those of them that there are.
  Parts parts(std::initializer_list<std::string> sorts) const {
    Parts some;
    for (const std::string& sort : sorts) {
      if (has(sort)) some.push_back(found_.at(sort));
    }
    return some;
  }

  std::map<std::string, Part> found_;
  bool date_varies_ = false;
};

}  // namespace

std::vector<std::string> words_of_name(std::string_view name) {
  std::vector<std::string> words;
  unsigned char last = ' ';
  for (const unsigned char letter : name.substr(0, name.find_first_of("([", 1))) {
    if (std::isalnum(letter) != 0) {
      if (std::isalnum(last) == 0 || (std::islower(last) != 0 && std::isupper(letter) != 0))
        words.emplace_back();
      words.back() += static_cast<char>(std::tolower(letter));
    }
    last = letter;
  }
  return words;
}

bool may_name_a_counter(std::string_view name) {
  const std::vector<std::string> words = words_of_name(name);
  return words.empty() || std::ranges::any_of(words, [](const std::string& word) {
           return is_one_of(
               word, {"t",      "ts",      "time",   "timestamp", "stamp", "epoch", "elapsed",
                      "uptime", "ms",      "millis", "micros",    "sec",   "secs",  "seconds",
                      "minute", "minutes", "hour",   "hours",     "day",   "week",  "year",
                      "step",   "tick",    "frame",  "sample",    "seq",   "index", "unnamed"});
         });
}

bool names_a_time(std::string_view column) {
  std::vector<std::string> words = words_of_name(column);
  // What is left of ROS's `field.header.stamp.sec`, or of `unix_time_ms`, is one word.
  std::erase_if(words, [](const std::string& word) {
    return is_one_of(
        word, {"field", "header", "unix", "epoch", "utc", "local", "elapsed", "in", "s", "sec",
               "secs", "seconds", "nanosec", "nsecs", "ms", "millis", "us", "ns"});
  });
  return is_one_of(boost::join(words, ""), {"date", "datetime", "datum", "ds", "stamp", "time",
                                            "timestamp", "uhrzeit", "zeit", "zeitstempel"});
}

std::optional<TimeColumns> TimeColumns::find(const Table& table, const Survey& survey,
                                             std::size_t values) {
  if (const Parts parts = TimeCandidates(table, survey, values).best(); !parts.empty())
    return TimeColumns(table, survey, parts);
  for (std::size_t column = 0, tried = 0; column < survey.columns.size(); ++column) {
    const ColumnSurvey& holds = survey.columns[column];
    const std::string& name = table.names()[column];
    const bool is_unix = holds.is_mostly(holds.unix_times);
    const bool is_named = may_name_a_counter(name) || names_a_time(name);
    if (!holds.is_mostly(holds.numbers) || holds.changes == 0 || !(is_unix || is_named)) continue;
    if ((is_unix && is_named && column >= values) || counts_evenly(table, survey, column))
      return TimeColumns(table, survey, {{column, Kind::number}});
    if (++tried == max_counters_tried) break;
  }
  return std::nullopt;
}

TimeColumns TimeColumns::at(const Table& table, const Survey& survey, std::size_t column) {
  const ColumnSurvey& holds = survey.columns[column];
  if (holds.has_dotted_times()) return {table, survey, {{column, Kind::dotted_time}}};
  if (holds.is_mostly(holds.dates) || holds.is_mostly(holds.times))
    return {table, survey, {{column, Kind::stamp}}};
  if (!holds.is_mostly(holds.numbers)) {
    throw Error("{}: the column {} holds no dates, times or numbers", table.file().string(),
                table.names()[column]);
  }
  const bool is_compact = holds.compact_stamps == holds.numbers;
  return {table, survey, {{column, is_compact ? Kind::compact_stamp : Kind::number}}};
}

TimeColumns::TimeColumns(const Table& table, const Survey& survey, std::vector<Part> parts)
    : parts_(std::move(parts)) {
  for (const Part& part : parts_) {
    const std::string& name = table.names()[part.column];
    name_ += (name_.empty() ? "" : " and ") + (name.empty() ? "the column with no name" : name);
  }
  learn_notation(table, survey);
  if (parts_[0].kind == Kind::stamp) learn_date_order(table, survey);
}

/// Stamps of milliseconds, all like 1,001, leave a doubt, which does their order no harm.
void TimeColumns::learn_notation(const Table& table, const Survey& survey) {
  const std::size_t column = parts_[0].column;
  if (survey.columns[column].numbers > 0) {
    survey.each_row(table, [&](const Table::Row& row) {
      notation_.learn(row.text(column), [] { return ""; });
    });
  }
  if (!notation_.is_known()) notation_ = Notation("point");
}

/// The one in which most dates make sense, then most rows are in order, then steps are shortest.
void TimeColumns::learn_date_order(const Table& table, const Survey& survey) {
  const std::string first((*table.begin()).text(parts_[0].column));
  if (first.find_first_not_of("0123456789") == 4) return;
  const auto merit_of = [&](DateOrder order) {
    order_ = order;
    std::size_t sensible = 0;
    std::size_t rising = 0;
    std::size_t falling = 0;
    long double longest_rise = 0;
    long double longest_fall = 0;
    std::optional<long double> last;
    survey.each_row(table, [&](const Table::Row& row) {
      const auto instant = read(row);
      if (!instant) return;
      ++sensible;
      const long double step = instant->time - last.value_or(instant->time);
      rising += step >= 0 ? 1 : 0;
      falling += step <= 0 ? 1 : 0;
      longest_rise = std::max(longest_rise, step);
      longest_fall = std::max(longest_fall, -step);
      last = instant->time;
    });
    return std::max(std::tuple(sensible, rising, -longest_rise),
                    std::tuple(sensible, falling, -longest_fall));
  };
  const auto day_first = merit_of(DateOrder::day_first);
  const auto month_first = merit_of(DateOrder::month_first);
  order_ = day_first > month_first ? DateOrder::day_first : DateOrder::month_first;
}

/// A double would lose the last digits of a stamp in nanoseconds.
std::optional<long double> TimeColumns::number_of(std::string_view cell) const {
  std::int64_t whole = 0;
  const auto [end, error] = std::from_chars(cell.begin(), cell.end(), whole);
  if (end == cell.end() && error == std::errc()) return whole;
  return notation_.read(cell);
}

std::optional<Instant> TimeColumns::read(const Table::Row& row) const {
  Instant instant;
  std::array<int, 3> calendar{0, 1, 1};
  for (const auto& [column, kind, seconds] : parts_) {
    const std::string_view cell = row.text(column);
    if (kind == Kind::stamp || kind == Kind::compact_stamp || kind == Kind::dotted_time) {
      const auto stamp = kind == Kind::stamp         ? stamp_in(cell, order_)
                         : kind == Kind::dotted_time ? dotted_time_in(cell)
                                                     : compact_stamp_in(cell);
      if (!stamp) return std::nullopt;
      if (stamp->day) instant.day = stamp->day;
      instant.time += stamp->seconds.value_or(0) - stamp->zone_seconds;
      instant.zone_seconds += stamp->zone_seconds;
      instant.tells_zone = instant.tells_zone || stamp->tells_zone;
      // Without hours, as in 59:30.5, it starts again sooner.
      const bool lacks_hours =
          std::ranges::count(cell, ':') == 1 && cell.find_first_of(".,") != std::string_view::npos;
      if (!instant.day) instant.period = lacks_hours ? 3600 : 86'400;
      continue;
    }
    const auto number = number_of(cell);
    if (!number) return std::nullopt;
    if (kind == Kind::number || kind == Kind::count) {
      instant.time += *number * seconds;
    } else if (kind == Kind::spreadsheet_day) {
      instant.time += *number * 86'400;
      instant.day = day_in(cell.substr(0, cell.find_first_of(".,")), order_);
    } else {
      const std::size_t place = kind == Kind::year ? 0 : kind == Kind::month ? 1 : 2;
      if (*number < 0 || *number > (place == 0 ? 9999 : 31)) return std::nullopt;
      calendar.at(place) = static_cast<int>(*number);
    }
  }
  if (parts_[0].kind == Kind::year) {
    const auto date = std::chrono::year(calendar[0]) / calendar[1] / calendar[2];
    if (!date.ok()) return std::nullopt;
    instant.day = Day(date);
  }
  if (instant.day && parts_[0].kind != Kind::spreadsheet_day)
    instant.time += 86'400.0L * instant.day->time_since_epoch().count();
  return instant;
}

bool TimeColumns::runs_backwards(const Table& table, const Survey& survey) const {
  std::size_t rows_left = std::min(survey.rows, rows_to_tell_direction);
  std::size_t rising = 0;
  std::size_t falling = 0;
  std::optional<Instant> last;
  for (const Table::Row& row : table) {
    if (rows_left-- == 0) break;
    const auto now = read(row);
    if (last && now && now->time > last->time) ++rising;
    if (last && now && now->time < last->time) ++falling;
    last = now;
  }
  return falling > 3 * rising;
}

bool TimeColumns::has_stamps_in(std::size_t column) const {
  return parts_[0].column == column && parts_[0].kind != Kind::year;
}

std::string TimeColumns::text(const Table::Row& row) const {
  std::string cells;
  for (const Part& part : parts_)
    cells += fmt::format("{}{:.60}", cells.empty() ? "" : " ", row.text(part.column));
  return cells;
}

}  // namespace brood::datasets
