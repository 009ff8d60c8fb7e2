// Convolutional networks that find a ball in a camera patch.
#pragma once

#include "tasks/problem.hpp"

namespace brood::ball {

ProblemKind problem_kind();

}  // namespace brood::ball
