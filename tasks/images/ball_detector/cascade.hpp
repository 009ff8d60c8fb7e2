// Reports on detectors, also on the three of a cascade that run one after another.
#pragma once

#include "tasks/contract/families/convolutional.hpp"

namespace brood::ball {

std::unique_ptr<Reporter> make_reporter(const DataFiles& data);

}  // namespace brood::ball
