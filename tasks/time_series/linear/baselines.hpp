// The simple forecasts that a network must beat.
#pragma once

#include <map>

#include "tasks/time_series/data/past.hpp"

namespace brood::series {

class Seasons;

/// By how much each forecast lies above its target, scaled as targets are: [origin][output]. NaN
/// where there is no target.
using Misses = std::vector<double>;

/// How one baseline forecasts one output.
struct Rule {
  /// As a filter of the inputs, if it is one.
  std::optional<Filter> as_filter(const Columns& columns, std::size_t output) const;

  int repeats = -1;  // The value of so many rows ago, or -1 for the fit.
  Filter fit = {};
  NLOHMANN_DEFINE_TYPE_INTRUSIVE(Rule, repeats, fit)
};

/// A rule for each output, by the name of the baseline's metric.
using Baselines = std::map<std::string, std::vector<Rule>>;

Baselines fit_baselines(const datasets::Recordings& source, const Columns& columns,
                        const Seasons& seasons);
/// On the current row alone.
std::vector<Rule> linear_baseline(const Columns& columns, const Targets& targets,
                                  const Passages& training);
/// Those that a model's description or a study's details carry, of any version. Persistence is
/// always among them.
Baselines stored_baselines(const Json& description, const Columns& columns);

Misses misses_of(const std::vector<Rule>& rules, const Columns& columns, const Targets& targets,
                 const Passages& passages);

}  // namespace brood::series
