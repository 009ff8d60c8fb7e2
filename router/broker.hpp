// Joins the queue to the store and to those who wait on it. Its rule: nobody hears of a change to
// a durable task before that change is on disk.
#pragma once

#include <array>
#include <functional>
#include <unordered_map>

#include "router/journal.hpp"
#include "router/long_polls.hpp"
#include "router/queue.hpp"
#include "router/roster.hpp"

namespace brood::router {

struct BrokerOptions {
  QueueRules rules;
  std::size_t max_tasks = 2'000'000;
  std::size_t max_payload_bytes = std::size_t{4} << 30;
  /// How long ended tasks and unused blobs are kept.
  Seconds retention = std::chrono::hours(24);
};

struct LeaseRequest {
  wire::Offer worker;
  bool anonymous = false;
  std::size_t max_tasks = 1;
  Seconds wait{0};
};

/// Where a function takes a `reply` and a `format`, it sends what `format` makes of its outcome, or
/// a problem if the disk refuses.
class Broker {
 public:
  template <class... Outcome>
  using Format = std::function<http::Response(const Outcome&...)>;
  using Leases = std::vector<wire::Lease>;

  Broker(EventLoop& loop, std::unique_ptr<Store> store, BrokerOptions options);

  /// The outcome is the ids, and whether any is new.
  void submit(std::vector<wire::TaskSpec> specs, const http::Reply& reply,
              const Format<std::vector<TaskId>, bool>& format);

  /// Runs a task that lives in memory, and only as long as `reply` has a client.
  void run(wire::TaskSpec spec, const http::Reply& reply, Format<Task> format);

  void lease(LeaseRequest request, const http::Reply& reply, Format<Leases> format);

  /// The outcome is the leases that no longer held, and those taken for `next`, which never waits.
  void report(std::vector<wire::Report> reports, std::optional<LeaseRequest> next,
              const http::Reply& reply, const Format<std::vector<std::string>, Leases>& format);

  void greet(wire::Offer worker) { roster_.greet(std::move(worker), false, Clock::now()); }
  bool heartbeat(std::string_view lease);

  struct Sighting {
    std::vector<wire::TaskStatus> ended = {};
    std::vector<TaskId> unknown = {};
  };
  /// Waits until at least one of the tasks has ended or proves unknown. Both lists are empty if the
  /// time runs out.
  void watch(std::vector<TaskId> ids, Seconds wait, const http::Reply& reply,
             Format<Sighting> format);

  /// Cancels the task unless it has ended. The outcome is as for `watch`.
  void cancel(TaskId id, const http::Reply& reply, Format<Sighting> format);

  /// The status of a task whose end, if it has one, is not on disk yet and so may not be told.
  wire::TaskStatus unfinished_status(TaskId id) const;

  const Queue& queue() const { return queue_; }
  const Roster& roster() const { return roster_; }
  std::uint64_t submitted() const { return submitted_; }
  std::uint64_t ended(wire::State state) const {
    return ended_.at(static_cast<std::size_t>(state));
  }

 private:
  struct IdleWorker {
    std::shared_ptr<WorkerRecord> record;
    wire::Offer offer;
    std::size_t max_tasks;
    http::Reply reply;
    Format<Leases> format;
  };
  struct Watcher {
    std::vector<TaskId> ids;
    http::Reply reply;
    Format<Sighting> format;
  };
  struct Runner {
    http::Reply reply;
    Format<Task> format;
  };

  void check_room(std::size_t tasks, std::size_t bytes) const;
  TaskId add(wire::TaskSpec spec, bool durable);
  Leases take(const wire::Offer& worker, std::size_t max_tasks);
  void deliver(Leases leases, std::vector<TaskId> also_changed, const http::Reply& reply,
               Format<Leases> format);
  void settle();
  void offer_to_idle_workers(const Task& task);
  void on_ended(std::vector<Task>& tasks);
  void look_up(std::vector<TaskId> ids, const http::Reply& reply, Format<Sighting> format);
  void remove_old_tasks();

  BrokerOptions options_;
  std::unique_ptr<Store> store_;
  Queue queue_;
  Roster roster_;
  std::unordered_map<std::string, TaskId> keys_;
  std::int64_t last_id_ = 0;
  std::uint64_t submitted_ = 0;
  std::array<std::uint64_t, 5> ended_{};

  LongPolls<std::string, IdleWorker> idle_workers_;
  LongPolls<TaskId, Watcher> watchers_;
  std::unordered_map<TaskId, Runner> runners_;

  Timer expiry_;
  Timer roll_call_;
  Timer cleaning_;
  Journal journal_;
};

}  // namespace brood::router
