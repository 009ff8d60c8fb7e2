// Bits whose fitness is how many of them are set.
#pragma once

#include "tasks/evaluation.hpp"
#include "tasks/problem.hpp"

namespace brood::bitvector {

ProblemKind problem_kind();
Evaluation evaluation();

}  // namespace brood::bitvector
