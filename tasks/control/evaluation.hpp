// Evaluates the candidates of any control problem.
#pragma once

#include "tasks/evaluation.hpp"
#include "tasks/problem.hpp"

namespace brood::control {

Evaluation evaluation(const ProblemKind& kind);

}  // namespace brood::control
