// Reads the user's files for an exported model, as the model's study read its own.
#pragma once

#include "datasets/tables/recordings/recordings.hpp"
#include "tasks/time_series/use/forecaster.hpp"

namespace brood::series {

/// The rows that `brood evaluate` is asked for, and what to call them.
struct ChosenRows {
  datasets::Recordings source;
  std::vector<datasets::Stretch> stretches = {};
  std::string split = "all";
};

ChosenRows choose_rows(const Forecaster& forecaster, const RunnableModel& model,
                       const EvaluateRequest& request);

/// Throws if the recording has another rate or other units than those that the model was trained
/// on, or lacks the stamps that it reads. Remarks on inputs that lie far outside them.
void compare_with_training(const Forecaster& forecaster, const RunnableModel& model,
                           const datasets::Recording& recording, datasets::Remarks& remarks);

}  // namespace brood::series
