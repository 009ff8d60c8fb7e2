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

void end(Task& task, wire::State state, std::string outcome, std::string details = {}) {
  task.state = state;
  task.outcome = std::move(outcome);
  task.details = std::move(details);
  task.failures = {};
  task.avoided.clear();
}

void move_to_tail(Task& task) {
  task.state = wire::State::queued;
  task.ticket = 0;
}

/// Runs beyond `max_attempts` only tell a bad task from broken workers, and are not counted.
int attempts_of(const Task& task, bool has_ended) {
  const int most = task.spec->max_attempts - (has_ended ? 0 : 1);
  return std::min(static_cast<int>(task.failures.runs.size()), most);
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
          .outcome = outcome,
          .details = details};
}

wire::Lease Task::for_worker(const QueueRules& rules) const {
  return {.id = text_of(lease()),
          .type = spec->type,
          .payload = spec->payload,
          .timeout = spec->timeout,
          .blobs = spec->blobs,
          .heartbeat = rules.heartbeat_period()};
}

void Task::report(wire::Report report, Time now, const Retries& retries) {
  const Retries::Run run{
      .spec = *spec, .worker = worker, .details = report.details, .started = started, .ended = now};
  using enum wire::Report::Kind;
  if (report.kind == hand_back) {
    state = wire::State::queued;  // It keeps its ticket, and so its place.
  } else if (report.kind == result || report.is_final || spec->may_fail) {
    retries.note_result(run, failures);
    attempts = attempts_of(*this, /*has_ended=*/false) + 1;
    end(*this, report.kind == result ? wire::State::done : wire::State::failed,
        std::move(report.text), report.details);
  } else {
    retries.note_failure(run, std::move(report.text), failures);
    move_to_tail(*this);
    plan_retry(retries);
  }
}

void Task::plan_retry(const Retries& retries) {
  Retries::Plan plan = retries.plan(*spec, failures);
  avoided = std::move(plan.avoided);
  attempts = attempts_of(*this, plan.gives_up);
  if (plan.gives_up)
    end(*this, wire::State::failed, std::move(failures.error), std::move(failures.details));
}

bool Task::is_overdue(Time now, const QueueRules& rules) const {
  const auto& timeout = spec->timeout;
  return now - last_heartbeat >= rules.heartbeat_timeout ||
         (timeout && now - started >= *timeout + rules.timeout_grace);
}

void Task::expire(Time now, const QueueRules& rules, const Retries& retries) {
  if (now - last_heartbeat < rules.heartbeat_timeout) {
    const Seconds timeout = spec->timeout.value_or(Seconds());
    std::string error = fmt::format("the task ran past its timeout of {} s", timeout.count());
    return report({.lease = {}, .kind = wire::Report::Kind::error, .text = std::move(error)}, now,
                  retries);
  }
  if (++lost_leases < rules.max_lost_leases) return move_to_tail(*this);
  end(*this, wire::State::failed,
      fmt::format("its lease was lost {} times: each worker that took it fell silent",
                  lost_leases));
}

void Task::cancel() { end(*this, wire::State::cancelled, "the task was cancelled"); }

}  // namespace brood::router
