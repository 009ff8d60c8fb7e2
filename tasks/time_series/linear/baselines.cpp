#include "tasks/time_series/linear/baselines.hpp"

#include <cmath>

#include "common/errors.hpp"
#include "tasks/time_series/linear/seasons.hpp"

namespace brood::series {
namespace {

/// Before version 0.5 a fit was its weights of the scaled inputs, as [output][rows back][input].
std::vector<Rule> rules_of_weights(const std::vector<double>& weights, const Columns& columns) {
  const std::size_t inputs = columns.inputs.size();
  if (weights.empty() || weights.size() % (inputs * columns.outputs.size()) != 0)
    throw Error("the linear fit does not have a weight for each input and output");
  std::vector<Rule> rules(columns.outputs.size());
  const std::size_t each = weights.size() / rules.size();
  for (std::size_t i = 0; i < weights.size(); ++i) {
    const auto input = static_cast<int>(i % inputs);
    rules[i / each].fit.add(Filter::of(input, 0), weights[i]);
    rules[i / each].fit.add_difference(input, static_cast<int>(i % each / inputs), weights[i]);
  }
  return rules;
}

bool fits(const Rule& rule, const Columns& columns) {
  const auto& [terms, hours, days, constant] = rule.fit;
  return (hours.empty() || hours.size() == hours_of_day) &&
         (days.empty() || days.size() == days_of_week) &&
         std::ranges::all_of(terms, [&](const Filter::Term& term) {
           return term.input >= 0 && term.input < std::ssize(columns.inputs);
         });
}

}  // namespace

std::optional<Filter> Rule::as_filter(const Columns& columns, std::size_t output) const {
  if (repeats < 0) return fit;
  const Columns::Output& own = columns.outputs[output];
  if (own.input < 0) return std::nullopt;
  Filter filter{.constant = -own.mean / own.deviation};
  filter.add_difference(own.input, repeats, columns.inputs[own.input].deviation / own.deviation);
  return filter;
}

std::vector<Rule> linear_baseline(const Columns& columns, const Targets& targets,
                                  const Passages& training) {
  Regressors row;
  row.reserve(columns.inputs.size());
  for (int input = 0; input < std::ssize(columns.inputs); ++input)
    row.push_back(Filter::of(input, 0));
  std::vector<Rule> rules;
  rules.reserve(columns.outputs.size());
  for (std::size_t output = 0; output < columns.outputs.size(); ++output)
    rules.push_back({.fit = least_squares({columns, targets, output, training}, row)});
  return rules;
}

Baselines fit_baselines(const datasets::Recordings& source, const Columns& columns,
                        const Seasons& seasons) {
  const Targets targets(source, columns);
  const Passages training = passages_of(source.all, source.splits.at(Split::train), columns);
  const Passages validation = passages_of(source.all, source.splits.at(Split::validation), columns);
  Baselines baselines = stored_baselines(Json::object(), columns);
  baselines["linear_mse"] = linear_baseline(columns, targets, training);
  for (std::size_t output = 0; output < columns.outputs.size(); ++output) {
    baselines["lagged_linear_mse"].push_back(
        {.fit = ridge_fit({columns, targets, output, training}, seasons.regressors(output),
                          validation)});
    if (seasons.periods(output).empty()) continue;
    // An output that has no period keeps its last value.
    std::vector<Rule>& seasonal =
        baselines.emplace("seasonal_mse", baselines["persistence_mse"]).first->second;
    seasonal[output].repeats = seasons.delay_of_season(seasons.periods(output)[0]);
  }
  return baselines;
}

Baselines stored_baselines(const Json& description, const Columns& columns) {
  Baselines baselines = description.value("baselines", Baselines());
  baselines["persistence_mse"].assign(columns.outputs.size(), {.repeats = 0});
  for (const auto& [metric, key] :
       {std::pair{"linear_mse", "linear_fit"}, {"lagged_linear_mse", "lagged_fit"}}) {
    if (description.contains(key)) baselines[metric] = rules_of_weights(description[key], columns);
  }
  for (const auto& [metric, rules] : baselines) {
    if (rules.size() != columns.outputs.size() ||
        !std::ranges::all_of(rules, [&](const Rule& rule) { return fits(rule, columns); }))
      throw Error("the baseline {:.40} does not fit the model's columns", metric);
  }
  return baselines;
}

Misses misses_of(const std::vector<Rule>& rules, const Columns& columns, const Targets& targets,
                 const Passages& passages) {
  Misses misses;
  each_origin(passages, columns, [&](const Origin& origin) {
    for (std::size_t output = 0; output < rules.size(); ++output) {
      const Columns::Output& own = columns.outputs[output];
      if (rules[output].repeats < 0) {
        misses.push_back(origin.past.sum(rules[output].fit) - targets.scaled(origin, output));
        continue;
      }
      const double last = origin.past.reading(targets.column_of(output), rules[output].repeats);
      // Only an output that is no input can be without a reading so far.
      misses.push_back(((std::isnan(last) ? own.mean : last) - targets.truth(origin, output)) /
                       own.deviation);
    }
  });
  return misses;
}

}  // namespace brood::series
