// What a worker runs for each type of task.
#pragma once

#include <map>
#include <string>

#include "common/process.hpp"

namespace brood::worker {

struct Program {
  Command command;
  /// The self-test tries a built-in evaluator. A user's program gets only real tasks.
  bool is_built_in = false;
  bool needs_cache = false;  // The self-test must then prove the cache too.
  /// The type's payloads come from brood's own producer, whose minor version must be the worker's.
  bool has_version = false;
};

using Programs = std::map<std::string, Program>;

}  // namespace brood::worker
