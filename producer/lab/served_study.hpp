// `brood producer` as a child of `brood serve`. It prints its status as a line of JSON at each
// change, and stops once its input closes.
#pragma once

#include <functional>

#include "common/http/pages.hpp"
#include "common/router_client.hpp"
#include "producer/lab/study_entry.hpp"
#include "producer/open/open.hpp"

namespace brood::producer {

struct ServedStatus {
  static ServedStatus from_json(const Json& json);
  Json to_json() const;

  bool has_loaded() const { return !url.empty(); }

  std::string url = {};       // Of the producer's REST API.
  Overrides overrides = {};   // All settings with which the study began.
  std::string waits_as = {};  // The reason, while the study waits.
  bool has_finished = false;
  bool cannot_write = false;  // The producer exits, as the disk did not take a write.
};

/// The value of `brood producer --served`.
std::string served_flag(const StudyEntry& entry);

struct ServedStudy {
  std::string flag;  // From `served_flag`.
  fs::path folder;
  std::function<OpenedStudy()> open;
  Routers router;
  std::function<std::string(const Definition&)> join_command;
  http::Pages pages;
};

/// Call it before any thread starts.
void run_served(const ServedStudy& served);

}  // namespace brood::producer
