#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cmath>
#include <map>

#include "common/log.hpp"
#include "datasets/images/drawn_files.hpp"
#include "tasks/time_series/use/plot.hpp"
#include "tasks/time_series/use/rows.hpp"
#include "tasks/time_series/use/use.hpp"
#include "tasks/time_series/verdict.hpp"

namespace brood::series {
namespace {

constexpr std::int64_t rows_in_picture = 100;
constexpr std::size_t most_pictures = 20;

/// What a model made of the chosen rows.
class Scoring {
 public:
  Scoring(const Forecaster& forecaster, const Targets& targets, const Passages& passages)
      : columns_(forecaster.columns()), drawn_(columns_.outputs.size()) {
    const std::size_t outputs = columns_.outputs.size();
    const Passage* running = nullptr;
    std::vector<double> forecasts;
    each_origin(passages, columns_, [&](const Origin& origin) {
      const Passage& passage = origin.passage;
      if (std::exchange(running, &passage) != &passage) forecasts = forecaster.run(passage);
      const std::int64_t row = origin.past.row();
      if (origin.is_first || windows_.back().rows.size() == rows_in_picture)
        windows_.push_back({.recording = passage.recording, .first = drawn_[0].truths.size()});
      Window& window = windows_.back();
      if (!origin.later.empty()) {
        if (window.rows.size() == 0) window.rows.begin = row + columns_.horizon;
        window.rows.end = row + columns_.horizon + 1;
      }
      for (std::size_t i = 0; i < outputs; ++i) {
        const double forecast = forecasts[(row - passage.rows.begin) * outputs + i];
        if (!std::isfinite(forecast))
          throw Error("{}, row {}: the forecast grows beyond all bounds", passage.recording->name,
                      row + 1);
        misses.push_back((forecast - targets.truth(origin, i)) / columns_.outputs[i].deviation);
        if (origin.later.empty()) continue;
        drawn_[i].truths.push_back(targets.truth(origin, i));
        drawn_[i].forecasts.push_back(forecast);
        if (std::isnan(misses.back())) continue;
        window.squares += std::pow(misses.back() * columns_.error_unit(), 2);
        ++window.targets;
      }
      const auto has_target = [](double miss) { return !std::isnan(miss); };
      if (std::ranges::any_of(std::span(misses).last(outputs), has_target)) ++count;
    });
  }

  /// Gives their number.
  std::size_t write_worst_stretches(const fs::path& folder) const {
    std::vector<Window> windows = windows_;
    std::erase_if(windows, [](const Window& window) { return window.targets == 0; });
    std::ranges::stable_sort(windows, std::greater(), &Window::squares);
    windows.resize(std::min(windows.size(), most_pictures));
    for (std::size_t rank = 0; const Window& window : windows)
      write_picture(folder, ++rank, window);
    return windows.size();
  }

  Misses misses;
  std::size_t count = 0;  // Of the rows that are scored.

 private:
  /// The rows of one picture.
  struct Window {
    const datasets::Recording* recording = nullptr;
    std::size_t first = 0;         // Its place in `drawn_`.
    datasets::RowRange rows = {};  // That are forecast.
    double squares = 0;
    double targets = 0;
  };

  void write_picture(const fs::path& folder, std::size_t rank, const Window& window) const {
    const auto within = [&](const std::vector<double>& all) {
      const auto own = std::span(all).subspan(window.first, window.rows.size());
      return std::vector(own.begin(), own.end());
    };
    std::vector<PlottedColumn> plotted;
    plotted.reserve(drawn_.size());
    for (std::size_t i = 0; i < drawn_.size(); ++i)
      plotted.push_back(
          {columns_.outputs[i].name, within(drawn_[i].truths), within(drawn_[i].forecasts)});
    const std::int64_t first = window.rows.begin + 1;
    std::string name = window.recording->name;
    const std::string title = fmt::format("{}, rows {} to {}: mse {:.4g}", name, first,
                                          window.rows.end, window.squares / window.targets);
    std::ranges::replace(name, '/', '_');
    datasets::write_drawing(
        folder / fmt::format("{:02}-{:.50}-rows-{}-{}.png", rank, name, first, window.rows.end),
        plot_forecasts(title, plotted));
  }

  const Columns& columns_;
  std::vector<PlottedColumn> drawn_;  // All forecasts of each output.
  std::vector<Window> windows_;
};

}  // namespace

Findings evaluate(const RunnableModel& model, const EvaluateRequest& request) {
  if (request.threshold) throw Misuse("--threshold is for images, and {} forecasts", model.name);
  const Forecaster forecaster(model);
  const ChosenRows chosen = choose_rows(forecaster, model, request);
  for (const std::string& sentence : chosen.source.remarks.sentences()) log::info("{}", sentence);
  const Columns& columns = forecaster.columns();
  const Targets targets(chosen.source, columns);
  const Passages passages = passages_of(chosen.source.all, chosen.stretches, columns);
  const Scoring scoring(forecaster, targets, passages);
  const std::string rows = chosen.split == "all" ? "all rows" : "the " + chosen.split + " split";
  if (scoring.count == 0) throw Error("no output has a reading to score in {}", rows);

  Findings findings{
      .json = {{"split", chosen.split}, {"forecasts", scoring.count}},
      .text = fmt::format("{} forecasts on {}, with 95% intervals:\n", scoring.count, rows)};
  const auto report = [&](const std::string& metric, const MeanWithInterval& mean) {
    const std::string label = boost::replace_all_copy(metric, "_", " ");
    const auto [value, low, high] = mean;
    findings.json[metric] = value;
    findings.json["intervals"][metric] = {low, high};
    findings.text += fmt::format("  {:<18}{:<12.4g}{:.4g} to {:.4g}\n", label, value, low, high);
  };
  const SquaredErrors errors = squares_of(scoring.misses, columns);
  report("mse", mean_with_interval(errors));
  Baselines baselines = stored_baselines(model.description, columns);
  const bool has_own_fit = baselines.contains("linear_mse");
  if (!has_own_fit) baselines["linear_mse"] = linear_baseline(columns, targets, passages);
  std::map<std::string, Misses> misses;
  for (const auto& [metric, rules] : baselines) {
    misses[metric] = misses_of(rules, columns, targets, passages);
    report(metric, mean_with_interval(squares_of(misses[metric], columns)));
  }

  const Baseline best = best_baseline(findings.json);
  const Comparison compared{columns, scoring.misses, misses.at(best.metric), forecaster.bands()};
  findings.json.update(compared.metrics());
  findings.text.insert(0, compared.text(rows, best.words));
  const Json gain = gain_metrics(errors, squares_of(compared.baseline, columns));
  findings.json.update(gain);
  report("gain", {gain["gain"], gain["gain_low"], gain["gain_high"]});
  const auto shortfall = shortfall_on(rows, findings.json);
  if (shortfall) findings.json["shortfall"] = *shortfall;
  findings.text +=
      shortfall.value_or(fmt::format("It beats the best baseline: {}.", best.words)) + '\n';
  if (!has_own_fit)
    findings.text +=
        "The linear fit is to these very rows, as the model has none from its study.\n";
  if (!request.mistakes.empty()) {
    log::info("wrote the {} worst stretches to {}", scoring.write_worst_stretches(request.mistakes),
              request.mistakes.string());
  }
  return findings;
}

}  // namespace brood::series
