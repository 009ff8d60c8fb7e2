// What a router's routes ask of its queues, whichever store keeps them. The rule for every store:
// nobody hears of a change to a task before that change is on disk.
#pragma once

#include <functional>
#include <map>

#include "router/roster.hpp"

namespace brood::router {

struct BrokerOptions {
  QueueRules rules;
  std::size_t max_tasks = 2'000'000;
  /// For a store whose waiting tasks are in memory.
  std::size_t max_payload_bytes = std::size_t{4} << 30;
  /// How long ended tasks and unused blobs are kept.
  Seconds retention = std::chrono::hours(24);
};

/// What a store says about some tasks.
struct Lookup {
  std::vector<wire::TaskStatus> ended = {};
  std::vector<TaskId> unknown = {};
  wire::TaskStatus unfinished = {};  // If both lists are empty: a running task, or else the first.
};

/// Which tasks to list, by their ids.
struct Page {
  bool has(std::string_view own_type, wire::State own_state) const {
    return (type.empty() || type == own_type) && state.value_or(own_state) == own_state;
  }

  std::string type;  // Empty for any.
  std::optional<wire::State> state;
  TaskId after{};
  std::size_t size = 0;
};
/// Without their outcomes.
using Listing = std::map<TaskId, wire::TaskStatus>;

/// Since this router started.
struct Counts {
  std::uint64_t submitted = 0;
  std::map<wire::State, std::uint64_t> ended{
      {wire::State::done, 0}, {wire::State::failed, 0}, {wire::State::cancelled, 0}};
};

struct Overview {
  struct Running {
    TaskId id;
    std::string type;
    std::string worker;
    Time started;
  };

  std::map<QueueKey, std::size_t> waiting;
  std::vector<Running> running;
  Workers workers;
  std::vector<WorkerHealth::SetAside> set_aside;
  Counts counts;
};

/// Each function sends what `format` makes of its outcome, or a problem if the store refuses.
class Broker {
 public:
  virtual ~Broker() = default;

  /// The outcome is the ids, and whether any is new.
  virtual void submit(std::vector<wire::TaskSpec> specs, const http::Reply& reply,
                      Format<std::vector<TaskId>, bool> format) = 0;
  /// Runs a task that lives only as long as `reply` has a client.
  virtual void run(wire::TaskSpec spec, const http::Reply& reply,
                   Format<wire::TaskStatus> format) = 0;
  /// Waits until at least one of the tasks has ended or proves unknown.
  virtual void watch(std::vector<TaskId> ids, Time deadline, const http::Reply& reply,
                     Format<Lookup> format) = 0;
  /// Cancels the task unless it has ended.
  virtual void cancel(TaskId id, const http::Reply& reply, Format<Lookup> format) = 0;

  virtual void lease(LeaseRequest request, const http::Reply& reply, Format<Leases> format) = 0;
  /// The outcome is the leases that no longer held, and those taken for `next`, which never waits.
  virtual void report(std::vector<wire::Report> reports, std::optional<LeaseRequest> next,
                      const http::Reply& reply,
                      Format<std::vector<std::string>, Leases> format) = 0;
  /// The outcome is the leases that no longer hold.
  virtual void heartbeat(std::vector<std::string> leases, const http::Reply& reply,
                         Format<std::vector<std::string>> format) = 0;

  /// The outcome has all of the page, and may have later tasks too.
  virtual void list(Page page, const http::Reply& reply, Format<Listing> format) = 0;
  virtual void overview(const http::Reply& reply, Format<Overview> format) = 0;
  /// Sends what `format` makes if the store takes writes.
  virtual void check_readiness(const http::Reply& reply, Format<> format) = 0;
  /// Those in which tasks wait, or did a moment ago.
  virtual std::vector<QueueKey> queues() const = 0;
};

}  // namespace brood::router
