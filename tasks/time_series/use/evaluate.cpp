#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "common/log.hpp"
#include "datasets/images/drawn_files.hpp"
#include "tasks/time_series/data/linear_fit.hpp"
#include "tasks/time_series/data/loading.hpp"
#include "tasks/time_series/use/plot.hpp"
#include "tasks/time_series/use/rows.hpp"
#include "tasks/time_series/use/use.hpp"
#include "tasks/time_series/verdict.hpp"

namespace brood::series {
namespace {

constexpr std::int64_t rows_in_picture = 100;
constexpr std::size_t most_pictures = 20;

/// A stretch of a recording, and what a model made of it.
struct ForecastStretch {
  datasets::Stretch stretch;
  std::vector<double> forecasts;  // [step][output]
  std::size_t first_error;        // Its place among the errors of all stretches.
};

class Scoring {
 public:
  Scoring(const Forecaster& forecaster, const ChosenRows& chosen)
      : columns_(forecaster.columns()), source_(chosen.source) {
    for (const Columns::Output& output : columns_.outputs)
      positions_.push_back(source_.position_of(output.name));
    for (const datasets::Stretch& stretch : chosen.stretches) {
      const datasets::RowRange rows{stretch.rows.begin, stretch.rows.end - columns_.horizon};
      add({stretch, forecaster.run(source_.all[stretch.recording], rows), model_errors.size()});
    }
  }

  /// Gives their number.
  std::size_t write_worst_stretches(const fs::path& folder) const {
    std::vector<Window> windows;
    for (const ForecastStretch& done : done_) {
      const std::int64_t steps = done.stretch.rows.size() - columns_.horizon;
      for (std::int64_t first = 0; first < steps; first += rows_in_picture) {
        const std::int64_t end = std::min(first + rows_in_picture, steps);
        const auto errors = std::span(model_errors).subspan(done.first_error + first, end - first);
        windows.push_back({&done, {first, end}, std::reduce(errors.begin(), errors.end())});
      }
    }
    std::ranges::stable_sort(windows, std::greater(), &Window::squares);
    windows.resize(std::min(windows.size(), most_pictures));
    for (std::size_t rank = 0; const Window& window : windows)
      write_picture(folder, ++rank, window);
    return windows.size();
  }

  SquaredErrors model_errors;
  SquaredErrors persistence_errors;

 private:
  struct Window {
    const ForecastStretch* of = nullptr;
    datasets::RowRange steps;
    double squares = 0;
  };

  double value_at(const ForecastStretch& done, std::int64_t step, std::size_t output) const {
    const datasets::Recording& recording = source_.all[done.stretch.recording];
    return recording.row(done.stretch.rows.begin + step)[positions_[output]];
  }

  void add(ForecastStretch done) {
    const std::size_t outputs = positions_.size();
    for (std::int64_t step = 0; step + columns_.horizon < done.stretch.rows.size(); ++step) {
      double model = 0;
      double persistence = 0;
      for (std::size_t i = 0; i < outputs; ++i) {
        const double truth = value_at(done, step + columns_.horizon, i);
        const double weight = columns_.error_unit() / columns_.outputs[i].deviation;
        model += std::pow(weight * (done.forecasts[step * outputs + i] - truth), 2);
        persistence += std::pow(weight * (value_at(done, step, i) - truth), 2);
      }
      if (!std::isfinite(model)) {
        throw Error("{}, row {}: the forecast grows beyond all bounds",
                    source_.all[done.stretch.recording].name, done.stretch.rows.begin + step + 1);
      }
      model_errors.push_back(model / static_cast<double>(outputs));
      persistence_errors.push_back(persistence / static_cast<double>(outputs));
    }
    done_.push_back(std::move(done));
  }

  void write_picture(const fs::path& folder, std::size_t rank, const Window& window) const {
    const ForecastStretch& done = *window.of;
    std::vector<PlottedColumn> plotted;
    for (std::size_t i = 0; i < positions_.size(); ++i) {
      PlottedColumn& column = plotted.emplace_back(columns_.outputs[i].name);
      for (std::int64_t step = window.steps.begin; step < window.steps.end; ++step) {
        column.truths.push_back(value_at(done, step + columns_.horizon, i));
        column.forecasts.push_back(done.forecasts[step * positions_.size() + i]);
      }
    }
    const std::int64_t first = done.stretch.rows.begin + window.steps.begin + columns_.horizon + 1;
    const std::int64_t last = first + window.steps.size() - 1;
    std::string name = source_.all[done.stretch.recording].name;
    const std::string title =
        fmt::format("{}, rows {} to {}: mse {:.4g}", name, first, last,
                    window.squares / static_cast<double>(window.steps.size()));
    std::ranges::replace(name, '/', '_');
    datasets::write_drawing(
        folder / fmt::format("{:02}-{:.50}-rows-{}-{}.png", rank, name, first, last),
        plot_forecasts(title, plotted));
  }

  const Columns& columns_;
  const datasets::Recordings& source_;
  std::vector<std::size_t> positions_;  // Of the outputs, in a row.
  std::vector<ForecastStretch> done_;
};

/// Of the study's fit. A model that does not carry it gets one to these very rows.
SquaredErrors linear_errors(const RunnableModel& model, const char* key, const Columns& columns,
                            const ChosenRows& chosen) {
  const std::vector<Recording> scaled = scaled_recordings(chosen.source, chosen.stretches, columns);
  const LinearFit fit = model.description.contains(key) ? LinearFit(model.description[key], columns)
                                                        : LinearFit(scaled);
  SquaredErrors errors = fit.errors_on(scaled);
  for (double& error : errors) error *= std::pow(columns.error_unit(), 2);
  return errors;
}

}  // namespace

Findings evaluate(const RunnableModel& model, const EvaluateRequest& request) {
  if (request.threshold) throw Misuse("--threshold is for images, and {} forecasts", model.name);
  const Forecaster forecaster(model);
  const ChosenRows chosen = choose_rows(forecaster, model, request);
  for (const std::string& sentence : chosen.source.remarks.sentences()) log::info("{}", sentence);
  const Scoring scoring(forecaster, chosen);

  const std::size_t count = scoring.model_errors.size();
  const std::string rows = chosen.split == "all" ? "all rows" : "the " + chosen.split + " split";
  Findings findings{.json = {{"split", chosen.split}, {"forecasts", count}},
                    .text = fmt::format("{} forecasts on {}, with 95% intervals:\n", count, rows)};
  const auto report = [&](const char* metric, const char* label, const MeanWithInterval& mean) {
    const auto [value, low, high] = mean;
    findings.json[metric] = value;
    findings.json["intervals"][metric] = {low, high};
    findings.text += fmt::format("  {:<18}{:<12.4g}{:.4g} to {:.4g}\n", label, value, low, high);
  };
  std::map<std::string, SquaredErrors> baselines;
  const auto report_baseline = [&](const char* metric, const char* label, SquaredErrors errors) {
    report(metric, label, mean_with_interval(errors));
    baselines[metric] = std::move(errors);
  };
  report("mse", "mse", mean_with_interval(scoring.model_errors));
  report_baseline("persistence_mse", "persistence mse", scoring.persistence_errors);
  report_baseline("linear_mse", "linear mse",
                  linear_errors(model, "linear_fit", forecaster.columns(), chosen));
  if (model.description.contains("lagged_fit")) {
    report_baseline("lagged_linear_mse", "lagged linear mse",
                    linear_errors(model, "lagged_fit", forecaster.columns(), chosen));
  }

  const Baseline best = best_baseline(findings.json);
  const Json gain = gain_metrics(scoring.model_errors, baselines.at(best.metric));
  findings.json.update(gain);
  report("gain", "gain", {gain["gain"], gain["gain_low"], gain["gain_high"]});
  const auto shortfall = shortfall_on(rows, findings.json);
  if (shortfall) findings.json["shortfall"] = *shortfall;
  findings.text +=
      shortfall.value_or(fmt::format("It beats the best baseline: {}.", best.words)) + '\n';
  if (!model.description.contains("linear_fit"))
    findings.text +=
        "The linear fit is to these very rows, as the model has none from its study.\n";
  if (!request.mistakes.empty()) {
    log::info("wrote the {} worst stretches to {}", scoring.write_worst_stretches(request.mistakes),
              request.mistakes.string());
  }
  return findings;
}

}  // namespace brood::series
