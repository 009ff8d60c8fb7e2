#include "datasets/tables/price_file.hpp"

#include <boost/algorithm/string.hpp>
#include <cmath>

#include "datasets/tables/table.hpp"

namespace brood::datasets {
namespace {

constexpr std::size_t date_column = 0;
constexpr std::size_t close_column = 1;

Table open_price_table(const fs::path& file, const PriceFormat& format) {
  if (fs::is_directory(file))
    throw Misuse("{} is a folder; name a CSV file of daily prices", file.string());
  const auto column = [](const std::string& given, std::vector<std::string> usual) {
    return given.empty() ? Table::Column(std::move(usual)) : Table::Column(given);
  };
  // yfinance heads its dates with "Price", where others head their closes so.
  return {file,
          {column(format.date_column,
                  {"date", "<date>", "datum", "datetime", "timestamp", "time", "day", "price"}),
           column(format.close_column,
                  {"close", "<close>", "close/last", "close*", "close price", "closing price",
                   "last", "schluss", "schlusskurs", "price", "adj close"})},
          "; the problem's date_column and close_column take other names"};
}

bool is_dated(const Table::Row& row) {
  return day_in(row.text(date_column), DateOrder::day_first) ||
         day_in(row.text(date_column), DateOrder::month_first);
}

bool lacks_close(const Table::Row& row) {
  return marks_missing_value(row.text(close_column)) && is_dated(row);
}

/// The other rows are days without a close, further headers, totals and footnotes.
bool should_hold_price(const Table::Row& row) {
  const std::string_view date = row.text(date_column);
  const std::string_view close = row.text(close_column);
  const auto has_digit = [](std::string_view text) {
    return text.find_first_of("0123456789") != std::string_view::npos;
  };
  if (is_dated(row)) return !marks_missing_value(close);
  return (has_digit(date) && has_digit(close)) || (date.empty() && number_in(close));
}

/// The one in which every date makes sense and, of two such, in which the rows are sorted.
DateOrder date_order_of_prices(const Table& table) {
  struct Reading {
    void add(std::optional<Day> day) {
      if (!day) return;
      rose = rose || (days > 0 && *day > last);
      fell = fell || (days > 0 && *day < last);
      last = *day;
      ++days;
    }
    auto merit() const { return std::pair(days, !rose || !fell); }

    std::size_t days = 0;
    Day last;
    bool rose = false;
    bool fell = false;
  };
  Reading day_first;
  Reading month_first;
  std::string doubt;
  for (const Table::Row& row : table) {
    if (!should_hold_price(row)) continue;
    const std::string_view date = row.text(date_column);
    const auto one = day_in(date, DateOrder::day_first);
    const auto other = day_in(date, DateOrder::month_first);
    day_first.add(one);
    month_first.add(other);
    if (one != other && doubt.empty()) doubt = fmt::format("{}: \"{}\"", row.place(), date);
  }
  if (day_first.merit() == month_first.merit() && !doubt.empty()) {
    throw Error(
        "{} may have its day or its month first; set the problem's date_order to day_first or "
        "month_first",
        doubt);
  }
  return day_first.merit() > month_first.merit() ? DateOrder::day_first : DateOrder::month_first;
}

/// A cell such as `$1.01K` or `1,2 Mio. €`, without its currency.
struct Amount {
  explicit Amount(std::string_view text) {
    static const std::map<std::string, int> powers{
        {"k", 3},   {"tsd", 3},     {"thousand", 3}, {"l", 5},  {"lakh", 5},  {"m", 6}, {"mm", 6},
        {"mn", 6},  {"mio", 6},     {"million", 6},  {"cr", 7}, {"crore", 7}, {"b", 9}, {"bn", 9},
        {"mrd", 9}, {"billion", 9}, {"t", 12},       {"万", 4}, {"億", 8},    {"亿", 8}};
    figure = plain_number(text);
    const std::size_t end = figure.find_last_of("0123456789") + 1;
    std::string word = boost::trim_left_copy(boost::erase_all_copy(figure.substr(end), "\u00a0"));
    for (const char* after : {" ", ".", "$", "€", "£", "¥"})
      word.resize(std::min(word.size(), word.find(after)));
    if (const auto found = powers.find(boost::to_lower_copy(word)); found != powers.end()) {
      factor = std::pow(10.0, found->second);
      figure.resize(end);
    }
    boost::trim_if(figure, !boost::is_digit() && !boost::is_any_of(".,-("));
  }

  std::string figure;
  double factor = 1;
};

double figure_in(const Table::Row& row, const Amount& amount, const Notation& notation) {
  const auto figure = notation.read(amount.figure);
  if (figure && *figure > 0 && std::isfinite(*figure * amount.factor)) return *figure;
  throw Error("{}: the close must be a price above 0, like 1234{}5, not \"{:.60}\"", row.place(),
              notation.decimal_mark(), row.text(close_column));
}

}  // namespace

Fingerprint Prices::fingerprint() const {
  std::map<int, std::string> years;
  for (const auto& [day, close] : closes) {
    const int year = static_cast<int>(std::chrono::year_month_day(day).year());
    const auto figure = abbreviated.find(day);
    years[year] +=
        fmt::format("{} {}\n", text_of(day), figure == abbreviated.end() ? close : figure->second);
  }
  Fingerprint fingerprint;
  for (const auto& [year, text] : years)
    fingerprint.add(fmt::format("the closes of {}", year), text);
  return fingerprint;
}

Prices read_prices(const fs::path& file, const PriceFormat& format) {
  const Table table = open_price_table(file, format);
  const DateOrder order = format.date_order == "auto"        ? date_order_of_prices(table)
                          : format.date_order == "day_first" ? DateOrder::day_first
                                                             : DateOrder::month_first;
  Notation notation(format.decimal_mark);
  for (const Table::Row& row : table) {
    if (notation.is_known()) break;
    if (should_hold_price(row))
      notation.learn(Amount(row.text(close_column)).figure, [&] { return row.place(); });
  }

  Prices prices;
  for (const Table::Row& row : table) {
    if (lacks_close(row)) ++prices.days_without_close;
    if (!should_hold_price(row)) continue;
    const auto day = day_in(row.text(date_column), order);
    if (!day) {
      throw Error("{}: \"{:.60}\" is no date; write it like 2014-12-31", row.place(),
                  row.text(date_column));
    }
    const Amount amount(row.text(close_column));
    const double figure = figure_in(row, amount, notation);
    const double close = figure * amount.factor;
    if (amount.factor != 1) prices.abbreviated[*day] = figure;
    if (prices.closes.try_emplace(*day, close).first->second != close) {
      throw Error("{}: {} has another close already; the file must have one share, a row a day",
                  row.place(), text_of(*day));
    }
  }
  return prices;
}

}  // namespace brood::datasets
