// Prints a plan's weights, and its steps as calls to the loops in this folder's .in files.
#pragma once

#include "nn/export/c/constants.hpp"
#include "nn/export/c/plan.hpp"

namespace brood::nn::c {

struct PrintedSteps {
  PrintedSteps(const Plan& plan, const Model& model);

  Constants constants;
  /// For an image model, functions that end with `run_steps`. For any other, the statements of a
  /// function that has `inputs`, `state`, `outputs` and `memory`.
  std::string code;
};

}  // namespace brood::nn::c
