// A worker: slots that take tasks from a router and have evaluators answer them.
#pragma once

#include <map>
#include <stop_token>
#include <string>

#include "common/process.hpp"
#include "common/router_client.hpp"
#include "worker/manners.hpp"

namespace brood::worker {

/// The cores that this process may use.
int available_cores();

struct WorkerOptions {
  Routers router;
  std::map<std::string, Command> programs = {};  // By task type.
  int slots = available_cores();
  int cores = available_cores();
  /// For each evaluator. 0 is a slot's share of the budget.
  int memory_mb = 0;
  /// For all evaluators together. 0 is the machine's memory.
  int memory_budget_mb = 0;
  bool gpu = false;
  std::string name = {};  // The host's name if empty.
  fs::path cache = {};    // The user's cache folder if empty.
  int cache_mb = 4096;
  Manners manners = {};
};

/// Works until `stop`, then hands its tasks back, or until it has idled too long. Throws if the
/// router refuses it for good.
void run_worker(WorkerOptions options, const std::stop_token& stop);

}  // namespace brood::worker
