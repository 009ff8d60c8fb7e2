// A worker: slots that take tasks from a router and have evaluators answer them.
#pragma once

#include <stop_token>
#include <string>

#include "common/router_client.hpp"
#include "worker/program.hpp"
#include "worker/resources.hpp"
#include "worker/yielding.hpp"

namespace brood::worker {

struct WorkerOptions {
  Routers router;
  Programs programs = {};
  int slots = slots_for(available_cores(), available_memory_mb());
  int cores = available_cores();
  /// For each evaluator. 0 is a slot's share of the budget.
  int memory_mb = 0;
  /// For all evaluators together. 0 is all that is available.
  int memory_budget_mb = 0;
  bool gpu = false;
  std::string name = {};  // The host's name if empty.
  fs::path cache = {};    // The user's cache folder if empty.
  int cache_mb = 4096;
  YieldRules yield = {};
  double idle_limit_s = 0;  // The worker exits after this long without a task. 0 is never.
  /// Fail if the self-test does. Otherwise the worker goes on with the types that passed.
  bool needs_every_type = false;
};

/// Works until `stop`, then hands its tasks back, or until the worker has idled too long. Throws
/// if the router refuses the worker for good.
void run_worker(WorkerOptions options, const std::stop_token& stop);

}  // namespace brood::worker
