// The unfinished tasks, as a plain state machine: no sockets, no disk, and no clock of its own.
#pragma once

#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "router/lane.hpp"
#include "router/task.hpp"

namespace brood::router {

class Queue {
 public:
  /// The tasks that wait in one lane, by ticket.
  using Line = std::map<std::uint64_t, Task*>;

  Queue(QueueRules rules, Random random) : rules_(rules), random_(random) {}

  /// Takes a task that is queued, or one that was running before a restart.
  void add(Task task, Time now);

  /// Leases the task whose turn it is, of those that the worker can run. Null if none waits.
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
  const std::map<Lane, Line>& waiting() const { return waiting_; }
  const std::map<TaskId, Task*>& running() const { return running_; }
  /// How many tasks name each blob.
  const std::unordered_map<std::string, int>& blobs() const { return blobs_; }
  std::size_t size() const { return tasks_.size(); }
  std::size_t payload_bytes() const { return payload_bytes_; }

 private:
  Task* leased(LeaseId lease) const;
  template <class Change>
  void change(Task& task, const Change& make);
  void unlist(const Task& task);
  void list(Task& task);

  QueueRules rules_;
  Random random_;
  std::unordered_map<TaskId, Task> tasks_;
  std::map<Lane, Line> waiting_;
  std::map<TaskId, Task*> running_;
  RunningByGroup running_by_group_;
  std::unordered_map<std::string, int> blobs_;
  std::size_t payload_bytes_ = 0;
  std::uint64_t last_ticket_ = 0;
  std::vector<TaskId> changes_;
};

}  // namespace brood::router
