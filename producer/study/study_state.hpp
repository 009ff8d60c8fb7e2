// What a study is doing. producer/api/state_names.hpp has the REST API's words for it.
#pragma once

#include <cstdint>

namespace brood::producer {

enum class StudyState : std::uint8_t {
  loading,  // Its data is being read.
  running,
  waiting,  // For a router, a worker or a population.
  paused,
  ended,  // By a stop condition, or because it was stopped.
  failed,
};

}  // namespace brood::producer
