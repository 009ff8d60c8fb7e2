// Reads the folder in which DiTEF's producer keeps its populations of networks.
#pragma once

#include "producer/open/request.hpp"

namespace brood::cli {

/// A study with those populations and DiTEF's training. Their members will be trained again, as
/// DiTEF keeps no weights, and its fitness is another.
producer::StudyRequest read_ditef_state(const std::filesystem::path& folder);

}  // namespace brood::cli
