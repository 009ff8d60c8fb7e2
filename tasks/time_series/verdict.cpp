#include "tasks/time_series/verdict.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "common/random.hpp"

namespace brood::series {
namespace {

constexpr std::size_t bootstrap_draws = 400;
constexpr std::size_t bootstrap_runs = 30;

constexpr std::array all_baselines{
    Baseline{"persistence_mse", nullptr, "persistence, which repeats the last value"},
    Baseline{"linear_mse", "linear_fit", "a linear fit on the current row"},
    Baseline{"lagged_linear_mse", "lagged_fit", "a linear fit on the latest rows"}};

}  // namespace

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
  Baseline best = all_baselines[0];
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
  if (!metrics.contains("mse") || !metrics.contains(all_baselines[0].metric)) return std::nullopt;
  const Baseline best = best_baseline(metrics);
  const bool is_ahead = metrics["mse"] < metrics[best.metric];
  if (is_ahead && metrics.value("gain_low", 1.0) > 0) return std::nullopt;
  std::string text =
      fmt::format("On {} it does not {}beat {}.", rows, is_ahead ? "clearly " : "", best.words);
  if (!metrics.contains("gain")) return text;
  return text + fmt::format(" With 95% confidence, it gains {:.3g} to {:.3g} in mse.",
                            metrics.value("gain_low", 0.0), metrics.value("gain_high", 0.0));
}

}  // namespace brood::series
