#include "router/queue.hpp"

#include <fmt/format.h>

namespace brood::router {

using wire::State;

void Queue::add(Task task, Time now) {
  task.ticket = ++last_ticket_;
  task.started = task.last_heartbeat = now;
  payload_bytes_ += task.spec->payload.size();
  for (const std::string& blob : task.spec->blobs) ++blobs_[blob];
  const TaskId id = task.id;
  list(tasks_.emplace(id, std::move(task)).first->second);
  changes_.push_back(id);
}

const Task* Queue::take(const wire::Offer& worker, Time now) {
  Task* chosen = nullptr;
  std::size_t types_with_work = 0;
  for (const std::string& type : worker.types) {
    Task* oldest = oldest_for(type, worker.has);
    if (oldest != nullptr && random_.below(++types_with_work) == 0) chosen = oldest;
  }
  if (chosen == nullptr) return nullptr;
  chosen->nonce = random_.next();
  chosen->worker = worker.id;
  chosen->started = chosen->last_heartbeat = now;
  move(*chosen, State::running);
  return chosen;
}

bool Queue::heartbeat(LeaseId lease, Time now) {
  Task* task = leased(lease);
  if (task != nullptr) task->last_heartbeat = now;
  return task != nullptr;
}

bool Queue::report(LeaseId lease, wire::Report::Kind kind, std::string text) {
  Task* task = leased(lease);
  if (task == nullptr) return false;
  switch (kind) {
    case wire::Report::Kind::result:
      ++task->attempts;
      end(*task, State::done, std::move(text));
      break;
    case wire::Report::Kind::error:
      retry_or_fail(*task, ++task->attempts < task->spec->max_attempts, std::move(text));
      break;
    case wire::Report::Kind::hand_back:
      move(*task, State::queued);  // It keeps its ticket, and so its place.
      break;
  }
  return true;
}

bool Queue::cancel(TaskId id) {
  const auto found = tasks_.find(id);
  if (found == tasks_.end() || has_ended(found->second.state)) return false;
  end(found->second, State::cancelled, "the task was cancelled");
  return true;
}

void Queue::expire(Time now) {
  for (auto next = running_.begin(); next != running_.end();) {
    Task& task = *(next++)->second;
    const auto& timeout = task.spec->timeout;
    if (now - task.last_heartbeat >= rules_.heartbeat_timeout) {
      ++task.lost_leases;
      retry_or_fail(task, task.lost_leases < rules_.max_lost_leases,
                    fmt::format("its lease was lost {} times: each worker that took it fell silent",
                                task.lost_leases));
    } else if (timeout && now - task.started >= *timeout + rules_.timeout_grace) {
      report(task.lease(), wire::Report::Kind::error,
             fmt::format("the task ran past its timeout of {} s", timeout->count()));
    }
  }
}

void Queue::forget(TaskId id) {
  const auto found = tasks_.find(id);
  if (found == tasks_.end()) return;
  const Task& task = found->second;
  unlist(task);
  payload_bytes_ -= task.spec->payload.size();
  for (const std::string& blob : task.spec->blobs) {
    if (--blobs_[blob] == 0) blobs_.erase(blob);
  }
  tasks_.erase(found);
}

const Task* Queue::find(TaskId id) const {
  const auto found = tasks_.find(id);
  return found == tasks_.end() ? nullptr : &found->second;
}

Task* Queue::oldest_for(const std::string& type, const wire::Resources& has) const {
  const auto lanes = waiting_.find(type);
  if (lanes == waiting_.end()) return nullptr;
  Task* oldest = nullptr;
  for (const auto& [needs, lane] : lanes->second) {
    Task* first = lane.begin()->second;
    if (has.covers(needs) && (oldest == nullptr || first->ticket < oldest->ticket)) oldest = first;
  }
  return oldest;
}

Task* Queue::leased(LeaseId lease) const {
  const auto found = running_.find(lease.task);
  return found != running_.end() && found->second->nonce == lease.nonce ? found->second : nullptr;
}

void Queue::move(Task& task, State state) {
  unlist(task);
  task.state = state;
  list(task);
  changes_.push_back(task.id);
}

void Queue::unlist(const Task& task) {
  if (task.state == State::running) running_.erase(task.id);
  if (task.state != State::queued) return;
  const auto lanes = waiting_.find(task.spec->type);
  const auto lane = lanes->second.find(task.spec->needs);
  lane->second.erase(task.ticket);
  if (lane->second.empty()) lanes->second.erase(lane);
  if (lanes->second.empty()) waiting_.erase(lanes);
}

void Queue::list(Task& task) {
  if (task.state == State::running) running_.emplace(task.id, &task);
  if (task.state != State::queued) return;
  Lane& lane = waiting_[task.spec->type][task.spec->needs];
  lane.emplace_hint(lane.end(), task.ticket, &task);
}

void Queue::end(Task& task, State state, std::string outcome) {
  task.outcome = std::move(outcome);
  move(task, state);
}

void Queue::retry_or_fail(Task& task, bool may_retry, std::string error) {
  if (!may_retry) return end(task, State::failed, std::move(error));
  task.ticket = ++last_ticket_;
  move(task, State::queued);
}

}  // namespace brood::router
