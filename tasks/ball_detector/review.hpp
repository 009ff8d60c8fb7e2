// The validation patches that a detector gets wrong, for the dashboard.
#pragma once

#include "tasks/ball_detector/detector.hpp"
#include "tasks/ball_detector/patches.hpp"
#include "tasks/problem.hpp"

namespace brood::ball {

std::unique_ptr<Reviewer> make_reviewer(Role role, Patches validation);

}  // namespace brood::ball
