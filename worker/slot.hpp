// One slot of a worker: takes a task, has it evaluated, reports, and takes the next.
#pragma once

#include <map>
#include <optional>

#include "common/retry.hpp"
#include "worker/activity.hpp"
#include "worker/blob_cache.hpp"
#include "worker/evaluator.hpp"
#include "worker/heartbeats.hpp"
#include "worker/offered_types.hpp"
#include "worker/program.hpp"

namespace brood::worker {

struct SharedBySlots {
  Routers router;
  const Programs& programs;
  OfferedTypes& offered;
  BlobCache& cache;
  Heartbeats& heartbeats;
  /// An idle evaluator of another type would take memory beyond the slot's share.
  bool one_evaluator_a_slot = false;
  Outage outage = {};
  Activity activity = {};
  std::atomic<std::size_t> notice_hash = 0;  // Of the last notice, so that it is logged once.
};

class Slot {
 public:
  Slot(SharedBySlots& shared, std::stop_token stop);
  void run();

 private:
  /// Gives the next lease if the report brought one.
  std::optional<wire::Lease> work_on(const wire::Lease& lease);
  wire::Report evaluate(const wire::Lease& lease, const std::stop_token& stop);
  Evaluator& evaluator_for(const std::string& type);
  std::string request_line(const wire::Lease& lease);
  void send_outbox(const std::vector<std::string>& blobs, const std::stop_token& stop);
  void report_and_leave(const wire::Report& report) const;

  SharedBySlots& shared_;
  std::stop_token stop_;
  RouterClient router_;
  std::optional<TemporaryFolder> outbox_;
  std::map<Command, Evaluator> evaluators_;
  std::uint64_t known_repairs_ = 0;  // Of the cache.
};

}  // namespace brood::worker
