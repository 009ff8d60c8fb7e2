#include "datasets/tables/recordings/missing_codes.hpp"

#include <algorithm>
#include <cmath>

#include "datasets/tables/table.hpp"

namespace brood::datasets {
namespace {

/// A code such as -999.9 may have been through a float.
bool equals_code(double value, double code) {
  return value == code ||
         (code != std::trunc(code) && std::abs(value - code) < 1e-7 * std::abs(code));
}

bool is_usual_code(double value) {
  constexpr std::array of_either_sign{99.0,      99.9,        99.99,          999.0,    999.9,
                                      999.99,    6999.0,      7999.0,         8888.0,   9999.0,
                                      9999.9,    9999.99,     32'767.0,       99'999.0, 99'999.9,
                                      999'999.0, 9'999'999.0, 2'147'483'647.0};
  constexpr std::array others{-1.0,  -100.0,    -127.0,   -200.0,           -1000.0,
                              255.0, -32'768.0, 65'535.0, -2'147'483'648.0, 4'294'967'295.0};
  return std::ranges::count(others, value) > 0 ||
         std::ranges::any_of(of_either_sign,
                             [&](double code) { return equals_code(std::abs(value), code); });
}

/// The distinct values of a column, in rising order.
class DistinctValues {
 public:
  DistinctValues(std::span<const Recording> recordings, std::size_t column) {
    for (const Recording& recording : recordings) {
      for (std::int64_t row = 0; row < recording.rows(); ++row) {
        if (!std::isnan(recording.row(row)[column])) values_.push_back(recording.row(row)[column]);
      }
    }
    std::ranges::sort(values_);
    values_.erase(std::ranges::unique(values_).begin(), values_.end());
  }

  /// Without the usual codes at either end.
  std::span<const double> readings() const {
    std::span<const double> rest = values_;
    while (!rest.empty() && is_usual_code(rest.front())) rest = rest.subspan(1);
    while (!rest.empty() && is_usual_code(rest.back())) rest = rest.first(rest.size() - 1);
    return rest;
  }
  const std::vector<double>& all() const { return values_; }

 private:
  std::vector<double> values_;
};

double distance_from(std::span<const double> sorted, double value) {
  return std::max(sorted.front() - value, value - sorted.back());
}

/// For a usual code. A column of few values may be a switch or a setting, whose values all lie
/// apart.
bool lies_apart(double code, std::span<const double> readings) {
  if (readings.size() < 2) return false;
  const double width = readings.back() - readings.front();
  const double gap = distance_from(readings, code);
  if (code == -1 && readings.front() < 0) return false;
  if (readings.size() < 20) return gap > 10 * width;
  const std::size_t tenth = readings.size() / 10;
  const double nearest_tenth = code < readings.front()
                                   ? readings[tenth] - readings.front()
                                   : readings.back() - readings[readings.size() - 1 - tenth];
  return gap > 2 * nearest_tenth && gap > width / 10;
}

struct Occurrences {
  std::int64_t count = 0;
  std::string first = {};
};

Occurrences occurrences_of(double value, std::span<const Recording> recordings,
                           std::size_t column) {
  Occurrences found;
  for (const Recording& recording : recordings) {
    for (std::int64_t row = 0; row < recording.rows(); ++row) {
      if (recording.row(row)[column] == value && found.count++ == 0)
        found.first = fmt::format("{}, row {}", recording.name, row + 1);
    }
  }
  return found;
}

}  // namespace

MissingCodes::MissingCodes(const Names& setting, std::string_view column) {
  for (std::string_view entry : setting) {
    if (const std::size_t mark = entry.rfind('='); mark != std::string_view::npos) {
      if (column_key(entry.substr(0, mark)) != column_key(column)) continue;
      entry.remove_prefix(mark + 1);
    }
    if (const auto number = number_in(entry)) {
      numbers_.push_back(*number);
    } else if (entry != "auto") {
      words_.emplace_back(entry);
    }
  }
}

bool MissingCodes::has(std::string_view cell, std::optional<double> value) const {
  if (!value) return std::ranges::count(words_, cell) > 0;
  return std::ranges::any_of(numbers_, [&](double code) { return equals_code(*value, code); });
}

std::vector<LikelyCode> likely_codes(std::span<const Recording> recordings, const Names& columns) {
  std::vector<LikelyCode> codes;
  for (std::size_t column = 0; column < columns.size(); ++column) {
    const DistinctValues distinct(recordings, column);
    const std::span<const double> readings = distinct.readings();
    if (readings.empty()) continue;
    const auto add = [&](double value, std::span<const double> others, std::int64_t least_count) {
      const auto [count, first] = occurrences_of(value, recordings, column);
      if (count < least_count) return;
      codes.push_back(
          {value, fmt::format("{}: {} in the column {} looks like a code for no reading, as it is "
                              "in {} row{} and the other values lie from {:.8g} to {:.8g}",
                              first, value, columns[column], count, count == 1 ? "" : "s",
                              others.front(), others.back())});
    };
    for (const double value : distinct.all()) {
      if (distance_from(readings, value) > 0 && lies_apart(value, readings))
        add(value, readings, 1);
    }
    if (readings.size() < 22) continue;
    // Any other value must come several times. A zero is as likely a machine that is off.
    const auto inner = readings.subspan(1, readings.size() - 2);
    for (const double value : {readings.front(), readings.back()}) {
      if (value != 0 && distance_from(inner, value) > 5 * (inner.back() - inner.front()))
        add(value, inner, 3);
    }
  }
  return codes;
}

}  // namespace brood::datasets
