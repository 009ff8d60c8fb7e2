// What `GET /v1/queues` and `GET /v1/workers` say. `read` and `write` are as in `wire.hpp`.
#pragma once

#include "common/wire.hpp"

namespace brood::wire {

/// The one reason for tasks to wait that time alone will cure.
constexpr std::string_view all_workers_busy = "every worker that can run them is busy";

/// The tasks and slots of one type.
struct QueueStatus {
  static QueueStatus read(const raw_json::Object& in);
  void write(std::string& out) const;

  std::string type;
  int queued = 0;
  int running = 0;
  int unattended = 0;  // The running tasks whose worker has fallen silent.
  int slots = 0;
  std::string waiting_because = {};  // Empty if no task is queued.
};

struct RunningTask {
  static RunningTask read(const raw_json::Object& in);
  void write(std::string& out) const;

  std::string id;
  std::string type;
  Seconds running_for{};
};

struct WorkerStatus {
  static WorkerStatus read(const raw_json::Object& in);
  void write(std::string& out) const;

  /// Whether the worker offers the type, and is not set aside for it.
  bool takes(const std::string& type) const;
  /// A sentence for each fault in `set_aside`.
  std::vector<std::string> why_set_aside() const;

  /// Its `faults` are empty, and its `slots` are 0 while the worker yields.
  Offer offer;
  std::vector<Fault> set_aside = {};  // The faults that the worker or the router has found.
  std::uint64_t finished = 0;
  Seconds connected_for{};
  std::vector<RunningTask> tasks = {};
};

}  // namespace brood::wire
