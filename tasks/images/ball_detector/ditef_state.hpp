// Reads the state folder of DiTEF, so that a study can go on from its populations.
#pragma once

#include "tasks/contract/families/convolutional.hpp"

namespace brood::ball {

ForeignState read_ditef_state(const std::filesystem::path& folder);

}  // namespace brood::ball
