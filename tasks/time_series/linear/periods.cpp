#include "tasks/time_series/linear/periods.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>

namespace brood::series {
namespace {

/// The work grows with the rows times the longest lag.
constexpr std::int64_t most_rows_compared = 60'000;
constexpr double least_dip = 0.08;
/// A period must have come so often, or less often if it is a day or a week.
constexpr double least_repeats = 8;
constexpr double least_repeats_of_calendar = 2;

/// For each lag, the variance of the changes over so many rows. It is low at a period, and a steady
/// trend does not touch it.
struct Variogram {
  Variogram every(int rows) const {
    Variogram coarse{.rows_in_lag = rows};
    for (std::size_t lag = 0; lag < variances.size(); lag += rows) {
      coarse.variances.push_back(variances[lag]);
      coarse.pairs.push_back(pairs[lag]);
    }
    return coarse;
  }

  /// By what share the variance at `lag` lies below those half a lag before and after it.
  double dip_at(int lag) const {
    if (lag < 2 || lag + (lag + 1) / 2 >= std::ssize(variances)) return 0;
    const double around = (variances[lag / 2] + variances[(lag + 1) / 2] +
                           variances[lag + lag / 2] + variances[lag + (lag + 1) / 2]) /
                          4;
    // A variance that grows faster than the lag lies below its neighbours' mean with no rhythm.
    return variances[lag] < 1.9 * variances[lag / 2] ? 1 - variances[lag] / around : 0;
  }

  bool is_period(int lag, double repeats) const {
    return dip_at(lag) > least_dip && pairs[lag] >= repeats * lag * rows_in_lag &&
           dip_at(lag) > 5 / std::sqrt(pairs[lag]);
  }

  int rows_in_lag = 1;
  std::vector<double> variances = {};
  std::vector<double> pairs = {};
};

Variogram variogram_of(const datasets::Recordings& source, std::size_t column) {
  constexpr Eigen::Index lags = max_reach * 3 / 2 + 1;
  Eigen::ArrayXd pairs = Eigen::ArrayXd::Zero(lags);
  Eigen::ArrayXd sums = pairs;
  Eigen::ArrayXd squares = pairs;
  std::int64_t rows_left = most_rows_compared;
  for (const auto& [index, rows] : source.splits.at(Split::train)) {
    Eigen::ArrayXd values(std::min(rows.size(), rows_left));
    for (Eigen::Index i = 0; i < values.size(); ++i)
      values[i] = source.all[index].row(rows.begin + i)[column];
    rows_left -= values.size();
    const Eigen::ArrayXd known = 1 - values.isNaN().cast<double>();
    values = values.isNaN().select(0, values);
    for (Eigen::Index lag = 0; lag < std::min(lags, values.size()); ++lag) {
      const Eigen::Index count = values.size() - lag;
      const auto both = known.head(count) * known.tail(count);
      const auto changes = both * (values.tail(count) - values.head(count));
      pairs[lag] += both.sum();
      sums[lag] += changes.sum();
      squares[lag] += changes.square().sum();
    }
  }
  Variogram found;
  for (Eigen::Index lag = 0; lag < lags && pairs[lag] > 1; ++lag) {
    const double mean_square = squares[lag] / pairs[lag];
    // What rounding leaves of a straight line must not look like a rhythm.
    found.variances.push_back(mean_square * (1 + 1e-9) - std::pow(sums[lag] / pairs[lag], 2));
    found.pairs.push_back(pairs[lag]);
  }
  return found;
}

/// In rows, or 0. `calendar` has the rows of a day and of a week.
int shortest_period(const Variogram& variogram, std::span<const double> calendar) {
  const auto lags = static_cast<int>(variogram.variances.size());
  // A jagged pattern has shallow dips within its period too.
  double deepest = 0;
  for (int lag = 2; lag < lags; ++lag) {
    if (variogram.is_period(lag, least_repeats)) deepest = std::max(deepest, variogram.dip_at(lag));
  }
  const auto is_period = [&](int lag) {
    const double rows = lag * variogram.rows_in_lag;
    const double dip = variogram.dip_at(lag);
    for (const double span : calendar) {
      if (std::abs(span - rows) <= 0.5)
        return variogram.is_period(lag, least_repeats_of_calendar) && dip > 0.3 * deepest;
      if (std::abs(span - rows) < 0.02 * span) return false;
    }
    // A random walk has dips by chance, which are the deeper the fewer times their lag has passed.
    if (!variogram.is_period(lag, least_repeats) || dip < 0.75 * deepest ||
        dip < 1.5 * std::sqrt(rows / variogram.pairs[lag]))
      return false;
    for (int other = lag - (lag + 3) / 4; other <= lag + (lag + 3) / 4; ++other) {
      if (variogram.dip_at(other) > dip) return false;
    }
    return true;
  };
  for (int lag = 2; lag < lags; ++lag) {
    if (is_period(lag)) return lag * variogram.rows_in_lag;
  }
  return 0;
}

}  // namespace

double rows_in(std::chrono::days span, const datasets::Rate& rate) {
  return rate.is_known() && rate.column.empty()
             ? std::chrono::duration<double>(span).count() / rate.step
             : 0;
}

std::vector<int> periods_of(const datasets::Recordings& source, std::size_t column) {
  const datasets::Rate rate = source.measures().rate;
  const std::array calendar{rows_in(std::chrono::days(1), rate),
                            rows_in(std::chrono::weeks(1), rate)};
  const Variogram variogram = variogram_of(source, column);
  const int first = shortest_period(variogram, calendar);
  if (first == 0) return {};
  const int second = shortest_period(variogram.every(first), calendar);
  return second == 0 ? std::vector{first} : std::vector{first, second};
}

}  // namespace brood::series
