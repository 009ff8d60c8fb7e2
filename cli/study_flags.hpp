// The flags that `search`, `producer` and `demo` share.
#pragma once

#include "cli/program.hpp"
#include "producer/open/arguments.hpp"

namespace brood::cli {

struct StudyFlags : producer::StudyArguments {
  void declare(CLI::App& command);
  /// Only `--from` and `--trials`.
  void declare_earlier_work(CLI::App& command);

  bool json = false;
};

}  // namespace brood::cli
