#include "tasks/time_series/verdict.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "common/log.hpp"
#include "common/random.hpp"

namespace brood::series {
namespace {

constexpr std::size_t bootstrap_draws = 400;
constexpr std::size_t bootstrap_runs = 30;

constexpr Baseline persistence{"persistence_mse", "persistence, which repeats the last value"};
/// Of two that are as good, the later one is named.
constexpr std::array all_baselines{
    Baseline{"seasonal_mse", "the value of one period ago"}, persistence,
    Baseline{"linear_mse", "a linear fit on the current row"},
    Baseline{"lagged_linear_mse", "a linear fit on the latest rows"}};

/// Of one output, in its column's unit.
std::vector<double> misses_in_unit(const Misses& misses, const Columns& columns,
                                   std::size_t output) {
  std::vector<double> own;
  for (std::size_t i = output; i < misses.size(); i += columns.outputs.size()) {
    if (!std::isnan(misses[i])) own.push_back(misses[i] * columns.outputs[output].deviation);
  }
  return own;
}

double coverage_of(const Comparison& compared, std::size_t output) {
  const std::vector<double> own = misses_in_unit(compared.model, compared.columns, output);
  const Band band = compared.bands[output];
  const auto held = std::ranges::count_if(
      own, [&](double miss) { return -miss >= band.low && -miss <= band.high; });
  return static_cast<double>(held) / static_cast<double>(own.size());
}

}  // namespace

SquaredErrors squares_of(const Misses& misses, const Columns& columns) {
  SquaredErrors errors;
  for (const double miss : misses) {
    if (!std::isnan(miss)) errors.push_back(std::pow(miss * columns.error_unit(), 2));
  }
  return errors;
}

double mean_of(const SquaredErrors& errors) {
  return std::reduce(errors.begin(), errors.end()) / static_cast<double>(errors.size());
}

Accuracy::Accuracy(const Misses& misses, const Columns& columns, std::size_t output) {
  const std::vector<double> own = misses_in_unit(misses, columns, output);
  for (const double miss : own) {
    mae += std::abs(miss);
    rmse += miss * miss;
  }
  mae /= static_cast<double>(own.size());
  rmse = std::sqrt(rmse / static_cast<double>(own.size()));
}

std::vector<Band> Band::around(const Misses& misses, const Columns& columns) {
  std::vector<Band> bands;
  for (std::size_t output = 0; output < columns.outputs.size(); ++output) {
    std::vector<double> own = misses_in_unit(misses, columns, output);
    std::ranges::sort(own);
    const auto outside = static_cast<std::size_t>((1 - aim) / 2 * static_cast<double>(own.size()));
    // Errors that all lean one way seldom go on doing so, so the band takes in the forecast too.
    bands.push_back({.low = std::min(-own.at(own.size() - 1 - outside), 0.0),
                     .high = std::max(-own.at(outside), 0.0)});
  }
  return bands;
}

Json Comparison::metrics() const {
  Json all;
  for (std::size_t output = 0; output < columns.outputs.size(); ++output) {
    const std::string end = columns.outputs.size() > 1 ? "_of_" + columns.outputs[output].name : "";
    for (const auto& [start, misses] : {std::pair{"", &model}, {"baseline_", &baseline}}) {
      const Accuracy accuracy(*misses, columns, output);
      all[fmt::format("{}mae{}", start, end)] = accuracy.mae;
      all[fmt::format("{}rmse{}", start, end)] = accuracy.rmse;
    }
    if (!bands.empty()) all["coverage" + end] = coverage_of(*this, output);
  }
  return all;
}

std::string Comparison::text(std::string_view rows, std::string_view baseline_words) const {
  std::string text;
  for (std::size_t output = 0; output < columns.outputs.size(); ++output) {
    const Accuracy own(model, columns, output);
    const Accuracy other(baseline, columns, output);
    text += fmt::format(
        "{}, on {} and in its own unit:\n"
        "  MAE {:<11.4g} RMSE {:<11.4g} this network\n"
        "  MAE {:<11.4g} RMSE {:<11.4g} the best baseline: {}\n",
        log::one_line(columns.outputs[output].name), rows, own.mae, own.rmse, other.mae, other.rmse,
        baseline_words);
    if (bands.empty()) continue;
    text += fmt::format(
        "  The band from {:+.4g} to {:+.4g} around a forecast is made to hold {:.0f}% of the "
        "values, and has a coverage of {:.1f}% here.\n",
        bands[output].low, bands[output].high, 100 * Band::aim, 100 * coverage_of(*this, output));
  }
  return text + '\n';
}

MeanWithInterval mean_with_interval(const SquaredErrors& errors) {
  const std::size_t runs = std::min(bootstrap_runs, errors.size());
  std::vector<double> sums(runs);
  std::vector<double> counts(runs);
  for (std::size_t i = 0; i < errors.size(); ++i) {
    sums[i * runs / errors.size()] += errors[i];
    ++counts[i * runs / errors.size()];
  }
  Random random(1);
  std::vector<double> means(bootstrap_draws);
  for (double& mean : means) {
    double count = 0;
    for (std::size_t left = runs; left > 0; --left) {
      const std::size_t run = random.below(runs);
      mean += sums[run];
      count += counts[run];
    }
    mean /= count;
  }
  std::ranges::sort(means);
  return {.value = std::reduce(sums.begin(), sums.end()) / static_cast<double>(errors.size()),
          .low = means[bootstrap_draws / 40],
          .high = means[bootstrap_draws - 1 - bootstrap_draws / 40]};
}

Baseline best_baseline(const Json& metrics) {
  // The lagged fit may have one row, and then equals the plain fit but for rounding.
  constexpr double tie = 1 + 1e-6;
  Baseline best = persistence;
  for (const Baseline& baseline : all_baselines) {
    if (metrics.contains(baseline.metric) &&
        metrics[baseline.metric] < tie * metrics.at(best.metric).get<double>())
      best = baseline;
  }
  return best;
}

Json gain_metrics(const SquaredErrors& model, SquaredErrors baseline) {
  std::ranges::transform(baseline, model, baseline.begin(), std::minus());
  const auto [value, low, high] = mean_with_interval(baseline);
  return {{"gain", value}, {"gain_low", low}, {"gain_high", high}};
}

std::optional<std::string> shortfall_on(std::string_view rows, const Json& metrics) {
  if (!metrics.contains("mse") || !metrics.contains(persistence.metric)) return std::nullopt;
  const Baseline best = best_baseline(metrics);
  constexpr double rounding = 1e-4;  // A graph may be that very baseline.
  const bool is_ahead = metrics["mse"] < (1 - rounding) * metrics[best.metric].get<double>();
  if (is_ahead && metrics.value("gain_low", 1.0) > 0) return std::nullopt;
  std::string text =
      fmt::format("On {} it does not {}beat {}.", rows, is_ahead ? "clearly " : "", best.words);
  if (!metrics.contains("gain")) return text;
  return text + fmt::format(" With 95% confidence, it gains {:.3g} to {:.3g} in mse.",
                            metrics.value("gain_low", 0.0), metrics.value("gain_high", 0.0));
}

}  // namespace brood::series
