// The unfinished tasks, as a plain state machine: no sockets, no disk, and no clock of its own.
#pragma once

#include <map>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "router/roster.hpp"

namespace brood::router {

class Queue {
 public:
  /// The tasks that wait in one queue, by ticket.
  using ByTicket = std::map<std::uint64_t, Task*>;

  /// `workers` are those that are connected, at any time.
  Queue(QueueRules rules, Random random, const Workers& workers, WorkerHealth& health);

  /// Takes a task that is queued, or one that was running before a restart.
  void add(Task task, Time now);

  /// Leases the next task of those that the worker may run. Null if none waits.
  const Task* take(const wire::Offer& worker, Time now);
  /// The oldest of `tasks` that does not avoid the worker, or null. It looks only so far.
  static Task* first_for(const std::string& worker, const ByTicket& tasks);

  // These are false, and change nothing, if the lease no longer holds.
  bool heartbeat(LeaseId lease, Time now);
  bool report(wire::Report report, Time now);

  /// False if the task has ended or is unknown.
  bool cancel(TaskId id);

  /// Ends the leases whose heartbeats have stopped or whose time is up.
  void expire(Time now);
  /// Plans the retries of some waiting tasks anew, and the next call those of others.
  void plan_retries();
  bool has_retries() const { return !avoiding_.empty(); }

  /// Drops a task in any state. Until then, an ended one can still be found.
  void forget(TaskId id);

  /// The tasks that changed since the last call, possibly more than once each.
  std::vector<TaskId> take_changes() { return std::exchange(changes_, {}); }

  const Task* find(TaskId id) const;
  const std::unordered_map<TaskId, Task>& tasks() const { return tasks_; }
  const std::map<QueueKey, ByTicket>& waiting() const { return waiting_; }
  const std::map<TaskId, Task*>& running() const { return running_; }
  /// How many tasks name each blob.
  const std::unordered_map<std::string, int>& blobs() const { return blobs_; }
  std::size_t size() const { return tasks_.size(); }
  std::size_t payload_bytes() const { return payload_bytes_; }

 private:
  Task* leased(LeaseId lease) const;
  template <class Change>
  void change(Task& task, const Change& make);
  const WorkerIds& busy_with(const std::string& type);
  void unlist(const Task& task);
  void list(Task& task);

  QueueRules rules_;
  Random random_;
  WorkerHealth& health_;
  Retries retries_;
  std::unordered_map<TaskId, Task> tasks_;
  std::map<QueueKey, ByTicket> waiting_;
  std::map<TaskId, Task*> running_;
  std::set<TaskId> avoiding_;  // The waiting tasks that avoid some workers.
  TaskId last_planned_{};
  /// Kept until the next `expire`, so that many failures need one look at the running tasks.
  std::map<std::string, WorkerIds> busy_by_type_;
  RunningByGroup running_by_group_;
  std::unordered_map<std::string, int> blobs_;
  std::size_t payload_bytes_ = 0;
  std::uint64_t last_ticket_ = 0;
  std::vector<TaskId> changes_;
};

}  // namespace brood::router
