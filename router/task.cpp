#include "router/task.hpp"

#include <fmt/format.h>

#include <charconv>

namespace brood::router {
namespace {

template <class Number>
Number from_hex(std::string_view text) {
  Number number = 0;
  return std::from_chars(text.begin(), text.end(), number, 16).ptr == text.end() ? number : 0;
}

void end(Task& task, wire::State state, std::string outcome) {
  task.state = state;
  task.outcome = std::move(outcome);
}

void retry_or_fail(Task& task, bool may_retry, std::string error) {
  if (!may_retry) return end(task, wire::State::failed, std::move(error));
  task.state = wire::State::queued;
  task.ticket = 0;
}

}  // namespace

std::string text_of(TaskId id) { return fmt::format("{:x}", static_cast<std::int64_t>(id)); }

std::string text_of(LeaseId id) {
  return fmt::format("{:x}-{:x}", static_cast<std::int64_t>(id.task), id.nonce);
}

TaskId task_id_from(std::string_view text) { return TaskId{from_hex<std::int64_t>(text)}; }

LeaseId lease_id_from(std::string_view text) {
  const auto dash = text.find('-');
  if (dash == std::string_view::npos) return {};
  return {.task = task_id_from(text.substr(0, dash)),
          .nonce = from_hex<std::uint64_t>(text.substr(dash + 1))};
}

wire::TaskStatus Task::status() const {
  return {.id = text_of(id),
          .type = spec->type,
          .state = state,
          .attempts = attempts,
          .outcome = outcome};
}

wire::Lease Task::for_worker(const QueueRules& rules) const {
  return {.id = text_of(lease()),
          .type = spec->type,
          .payload = spec->payload,
          .timeout = spec->timeout,
          .blobs = spec->blobs,
          .heartbeat = rules.heartbeat_period()};
}

void Task::report(wire::Report::Kind kind, std::string text) {
  switch (kind) {
    case wire::Report::Kind::result:
      ++attempts;
      return end(*this, wire::State::done, std::move(text));
    case wire::Report::Kind::error:
      return retry_or_fail(*this, ++attempts < spec->max_attempts, std::move(text));
    case wire::Report::Kind::hand_back:
      state = wire::State::queued;  // It keeps its ticket, and so its place.
  }
}

bool Task::is_overdue(Time now, const QueueRules& rules) const {
  const auto& timeout = spec->timeout;
  return now - last_heartbeat >= rules.heartbeat_timeout ||
         (timeout && now - started >= *timeout + rules.timeout_grace);
}

void Task::expire(Time now, const QueueRules& rules) {
  if (now - last_heartbeat < rules.heartbeat_timeout) {
    return report(wire::Report::Kind::error,
                  fmt::format("the task ran past its timeout of {} s",
                              spec->timeout.value_or(Seconds()).count()));
  }
  ++lost_leases;
  retry_or_fail(*this, lost_leases < rules.max_lost_leases,
                fmt::format("its lease was lost {} times: each worker that took it fell silent",
                            lost_leases));
}

void Task::cancel() { end(*this, wire::State::cancelled, "the task was cancelled"); }

}  // namespace brood::router
