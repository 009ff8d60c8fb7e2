// What a lab's server remembers of a study, so that it goes on after a restart.
#pragma once

#include "common/json.hpp"
#include "common/process.hpp"

namespace brood::producer {

struct Orders {
  /// Refuses a newer format.
  static Orders read(const fs::path& file);
  void write(const fs::path& file) const;

  bool shall_run = false;
  std::string failure = {};  // Why it does not, if it has failed.
  /// For `brood producer`. They make the study, and are not needed once it exists.
  Command arguments = {};
  /// Beside its own folder, it may read only these. With none it is the operator's, and may read
  /// all.
  std::vector<std::string> readable = {};
  /// `paused`, `stop`, `timeout_minutes` and `by_hand`, where they override the arguments.
  Json settings = Json::object();
};

}  // namespace brood::producer
