// A string that evolves towards a target.
#pragma once

#include "tasks/evaluation.hpp"
#include "tasks/problem.hpp"

namespace brood::string {

ProblemKind problem_kind();
Evaluation evaluation();

}  // namespace brood::string
