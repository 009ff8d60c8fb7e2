// Least squares with a ridge penalty, on as much of the past as validation prefers.
#pragma once

#include "tasks/time_series/data/past.hpp"

namespace brood::series {

/// Values of one kind, which a fit takes or leaves together, and which share a penalty.
using Regressors = std::vector<Filter>;

/// The rows that one output is fitted to. The fits give it as it is scaled for a graph.
struct Fitting {
  const Columns& columns;
  const Targets& targets;
  std::size_t output;
  const Passages& training;
};

Filter least_squares(const Fitting& fitting, const Regressors& regressors);

/// Tries the groups in their order, each with several penalties, and keeps those that help on
/// `validation`. It gives the mean of the fits on the way that come close to the best: the last
/// alone leans too much on what held only in the validation rows.
Filter ridge_fit(const Fitting& fitting, const std::vector<Regressors>& groups,
                 const Passages& validation);

}  // namespace brood::series
