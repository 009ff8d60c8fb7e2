// Forecasts columns of the user's CSV files with small recurrent graphs.
#pragma once

#include "tasks/evaluation.hpp"
#include "tasks/problem.hpp"

namespace brood::series {

ProblemKind problem_kind();
Evaluation evaluation();

}  // namespace brood::series
