#include "router/sqlite/queue.hpp"

namespace brood::router {

using wire::State;

template <class Change>
void Queue::change(Task& task, const Change& make) {
  unlist(task);
  make();
  if (task.ticket == 0) task.ticket = ++last_ticket_;
  list(task);
  changes_.push_back(task.id);
}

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
  Turn<Task*> turn(running_by_group_, random_);
  for (const std::string& type : worker.types) {
    for (auto next = waiting_.lower_bound({.type = type});
         next != waiting_.end() && next->first.type == type; ++next) {
      const auto& [lane, line] = *next;
      if (worker.has.covers(lane.needs))
        turn.consider(lane, line.begin()->first, line.begin()->second);
    }
  }
  Task* chosen = turn.chosen().value_or(nullptr);
  if (chosen == nullptr) return nullptr;
  change(*chosen, [&] {
    chosen->state = State::running;
    chosen->nonce = random_.next();
    chosen->worker = worker.id;
    chosen->started = chosen->last_heartbeat = now;
  });
  return chosen;
}

bool Queue::heartbeat(LeaseId lease, Time now) {
  Task* task = leased(lease);
  if (task != nullptr) task->last_heartbeat = now;
  return task != nullptr;
}

bool Queue::report(LeaseId lease, wire::Report::Kind kind, std::string text) {
  Task* task = leased(lease);
  if (task != nullptr) change(*task, [&] { task->report(kind, std::move(text)); });
  return task != nullptr;
}

bool Queue::cancel(TaskId id) {
  const auto found = tasks_.find(id);
  if (found == tasks_.end() || has_ended(found->second.state)) return false;
  change(found->second, [&] { found->second.cancel(); });
  return true;
}

void Queue::expire(Time now) {
  for (auto next = running_.begin(); next != running_.end();) {
    Task& task = *(next++)->second;
    if (task.is_overdue(now, rules_)) change(task, [&] { task.expire(now, rules_); });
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

Task* Queue::leased(LeaseId lease) const {
  const auto found = running_.find(lease.task);
  return found != running_.end() && found->second->is_held_by(lease) ? found->second : nullptr;
}

void Queue::unlist(const Task& task) {
  if (task.state == State::running) {
    running_.erase(task.id);
    if (--running_by_group_[task.spec->group] == 0) running_by_group_.erase(task.spec->group);
  } else if (task.state == State::queued) {
    const auto line = waiting_.find(Lane::of(*task.spec));
    line->second.erase(task.ticket);
    if (line->second.empty()) waiting_.erase(line);
  }
}

void Queue::list(Task& task) {
  if (task.state == State::running) {
    running_.emplace(task.id, &task);
    ++running_by_group_[task.spec->group];
  } else if (task.state == State::queued) {
    Line& line = waiting_[Lane::of(*task.spec)];
    line.emplace_hint(line.end(), task.ticket, &task);
  }
}

}  // namespace brood::router
