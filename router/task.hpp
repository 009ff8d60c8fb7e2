// A task as the router knows it, and the ids of tasks and leases.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "common/wire.hpp"

namespace brood::router {

enum class TaskId : std::int64_t {};

/// One reservation of a task. The nonce is new each time, so a late answer matches nothing.
struct LeaseId {
  TaskId task{};
  std::uint64_t nonce = 0;
};

std::string text_of(TaskId id);
std::string text_of(LeaseId id);
/// Text that is no id gives one that nothing has.
TaskId task_id_from(std::string_view text);
LeaseId lease_id_from(std::string_view text);

struct Task {
  wire::TaskStatus status() const;
  LeaseId lease() const { return {.task = id, .nonce = nonce}; }

  TaskId id{};
  std::shared_ptr<const wire::TaskSpec> spec;
  bool durable = true;
  wire::State state = wire::State::queued;
  int attempts = 0;
  int lost_leases = 0;
  std::string outcome = {};  // As in `wire::TaskStatus`.

  std::uint64_t ticket = 0;  // Its place in the queue.

  // While it runs:
  std::uint64_t nonce = 0;
  std::string worker = {};
  Time started = {};
  Time last_heartbeat = {};
};

}  // namespace brood::router
