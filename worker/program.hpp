// What a worker runs for each type of task.
#pragma once

#include <functional>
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
  /// For a user's program: the same on every machine that has the same program, wherever it lies.
  std::string name = {};
  /// If set, rewrites each payload for the program. `blobs` is the folder of the task's blobs.
  std::function<std::string(std::string payload, const fs::path& blobs)> translate = {};
};

using Programs = std::map<std::string, Program>;

/// The command's words, without the folders of those that are files. A script, run directly or by
/// an interpreter, also gets a digest. A binary gets none, as each machine may compile its own.
std::string program_name(Command words);

/// The programs that `--run` and `--run-with-flags` give as TYPE=COMMAND.
Programs users_programs(const std::vector<std::string>& runs,
                        const std::vector<std::string>& runs_with_flags);

/// Adds to `own` the built-in programs of `types`, or all of them if `types` is empty. What follows
/// a colon in a type only chooses the workers.
Programs with_built_in(Programs own, const Programs& built_in,
                       const std::vector<std::string>& types);

}  // namespace brood::worker
