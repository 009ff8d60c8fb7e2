// What users do with an exported forecaster: `brood predict` and `brood evaluate`.
#pragma once

#include <iosfwd>

#include "tasks/contract/model_use.hpp"

namespace brood::series {

/// Writes CSV: for each row of the files, the forecast that is made from it.
void predict(const RunnableModel& model, const PredictRequest& request, std::ostream& out);

/// The error and its baselines, and the gain over the best of them, each with a 95% interval.
Findings evaluate(const RunnableModel& model, const EvaluateRequest& request);

}  // namespace brood::series
