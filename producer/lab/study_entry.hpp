// What a lab's server stores of a study, so that the study goes on after a restart.
#pragma once

#include <optional>

#include "common/json.hpp"
#include "common/process.hpp"

namespace brood::producer {

/// The settings that count in place of those in a study's arguments.
struct Overrides {
  static Overrides from_json(const Json& json);
  Json to_json() const;

  bool paused = false;
  Json stop = Json::object();  // As `StopConditions::update` takes it: null removes a condition.
  // A producer reports these two once it has loaded.
  std::optional<double> timeout_minutes = {};
  std::optional<bool> is_by_hand = {};
};

struct StudyEntry {
  /// Refuses a newer format.
  static StudyEntry read(const fs::path& file);
  void write(const fs::path& file) const;

  bool has_ever_loaded() const { return overrides.timeout_minutes.has_value(); }

  bool shall_run = false;
  std::string failure = {};  // Empty unless the study has failed.
  /// For `brood producer`. They make the study, and are not needed once it exists.
  Command arguments = {};
  /// Beside its own folder, the study may read only these. With none it is the operator's, and may
  /// read all.
  std::vector<std::string> readable = {};
  Overrides overrides = {};
};

}  // namespace brood::producer
