// The workers of this router, and those of their requests that wait for a task. A worker counts
// while it waits or was heard from a moment ago.
#pragma once

#include "router/lane.hpp"
#include "router/long_polls.hpp"
#include "router/task.hpp"

namespace brood::router {

template <class... Outcome>
using Format = std::function<http::Response(const Outcome&...)>;
using Leases = std::vector<wire::Lease>;

struct LeaseRequest {
  wire::Offer worker;
  std::size_t max_tasks = 1;
  Time deadline = {};
};

struct WorkerRecord {
  wire::Offer offer;
  /// DiTEF's workers have no ids, so those that ask for the same types share one record.
  bool anonymous = false;
  Time joined = {};
  Time last_heard = {};
  int polls = 0;
  std::uint64_t finished = 0;
};

class Roster {
 public:
  struct Waiter {
    LeaseRequest request;
    http::Reply reply;
    Format<Leases> format;
  };

  Roster(EventLoop& loop, const QueueRules& rules);

  void greet(const wire::Offer& worker, bool anonymous = false);
  void count(const std::string& worker, wire::Report::Kind report);

  /// It is answered with no leases if it is not called by its deadline.
  void wait(Waiter waiter);
  /// Removes and gives the one that has waited longest, of those that suit the lane.
  std::optional<Waiter> call(const Lane& lane);
  std::size_t waiters() const { return waiters_.size(); }

  const std::map<std::string, WorkerRecord>& workers() const { return workers_; }

 private:
  WorkerRecord& record_of(const wire::Offer& worker);
  void end_wait(const Waiter& waiter);

  std::map<std::string, WorkerRecord> workers_;
  LongPolls<std::string, Waiter> waiters_;
  Timer roll_call_;
};

}  // namespace brood::router
