// The life of tasks, as a plain state machine: no sockets, no disk, and no clock of its own.
// docs/tasks.md has its diagram.
#pragma once

#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "common/random.hpp"
#include "router/task.hpp"

namespace brood::router {

struct QueueRules {
  Seconds heartbeat_timeout{60};
  int max_lost_leases = 10;
  /// After `timeout_s`, a worker has this long to report the timeout itself, with more detail.
  Seconds timeout_grace{2};
};

class Queue {
 public:
  /// The waiting tasks of one type, oldest first, in one lane for each set of needs, so that a task
  /// that nobody can run holds up no other.
  using Lane = std::map<std::uint64_t, Task*>;
  using Lanes = std::map<wire::Resources, Lane>;

  Queue(QueueRules rules, Random random) : rules_(rules), random_(random) {}

  /// Takes a task that is queued, or one that was running before a restart.
  void add(Task task, Time now);

  /// Leases the oldest task that the worker can run, of a type picked at random. Null if none
  /// waits.
  const Task* take(const wire::Offer& worker, Time now);

  // These are false, and change nothing, if the lease no longer holds.
  bool heartbeat(LeaseId lease, Time now);
  bool report(LeaseId lease, wire::Report::Kind kind, std::string text);

  /// False if the task has ended or is unknown.
  bool cancel(TaskId id);

  /// Ends the leases whose heartbeats have stopped or whose time is up.
  void expire(Time now);

  /// Drops a task in any state. Until then, an ended one can still be found.
  void forget(TaskId id);

  /// The tasks that changed since the last call, possibly more than once each.
  std::vector<TaskId> take_changes() { return std::exchange(changes_, {}); }

  const Task* find(TaskId id) const;
  const std::unordered_map<std::string, Lanes>& waiting() const { return waiting_; }
  const std::map<TaskId, Task*>& running() const { return running_; }
  /// How many tasks name each blob.
  const std::unordered_map<std::string, int>& blobs() const { return blobs_; }
  std::size_t size() const { return tasks_.size(); }
  std::size_t payload_bytes() const { return payload_bytes_; }
  const QueueRules& rules() const { return rules_; }

 private:
  Task* oldest_for(const std::string& type, const wire::Resources& has) const;
  Task* leased(LeaseId lease) const;
  void move(Task& task, wire::State state);
  void unlist(const Task& task);
  void list(Task& task);
  void end(Task& task, wire::State state, std::string outcome);
  void retry_or_fail(Task& task, bool may_retry, std::string error);

  QueueRules rules_;
  Random random_;
  std::unordered_map<TaskId, Task> tasks_;
  std::unordered_map<std::string, Lanes> waiting_;
  std::map<TaskId, Task*> running_;
  std::unordered_map<std::string, int> blobs_;
  std::size_t payload_bytes_ = 0;
  std::uint64_t last_ticket_ = 0;
  std::vector<TaskId> changes_;
};

}  // namespace brood::router
