// Prints a plan's weights, and its steps as calls to the loops in layers.c.in.
#pragma once

#include "nn/export/c/plan.hpp"

namespace brood::nn::c {

struct PrintedSteps {
  PrintedSteps(const Plan& plan, const Model& model);

  std::string constants;
  /// Of a function with the parameters `pixels` or `inputs` and `state`, `outputs` and `scratch`.
  std::string body;
  std::size_t weight_bytes = 0;
};

}  // namespace brood::nn::c
