#include "router/sqlite/queue.hpp"

namespace brood::router {

using wire::State;

namespace {

/// Bounds the time that one call spends on waiting retries.
constexpr std::size_t most_retries_at_once = 1000;

}  // namespace

Queue::Queue(QueueRules rules, Random random, const Workers& workers, WorkerHealth& health)
    : rules_(rules),
      random_(random),
      health_(health),
      retries_(health, [this, &workers](const wire::TaskSpec& spec) {
        return able_to_run(spec, workers, busy_with(spec.type));
      }) {}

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
  FairChoice<Task*> choice(running_by_group_, random_);
  for (const std::string& type : worker.types) {
    for (auto next = waiting_.lower_bound({.type = type});
         next != waiting_.end() && next->first.type == type; ++next) {
      const auto& [queue, tasks] = *next;
      if (!worker.can_run(type, queue.needs)) continue;
      if (health_.allowance({.worker = worker.id, .type = type}, now) == 0) break;
      if (Task* first = first_for(worker.id, tasks)) choice.consider(queue, first->ticket, first);
    }
  }
  Task* chosen = choice.chosen().value_or(nullptr);
  if (chosen == nullptr) return nullptr;
  change(*chosen, [&] {
    chosen->state = State::running;
    chosen->nonce = random_.next();
    chosen->worker = worker.id;
    chosen->started = chosen->last_heartbeat = now;
  });
  health_.note_lease({.worker = worker.id, .type = chosen->spec->type}, now);
  return chosen;
}

Task* Queue::first_for(const std::string& worker, const ByTicket& tasks) {
  std::size_t passed = 0;
  for (const auto& [ticket, task] : tasks) {
    if (!task->avoids(worker)) return task;
    if (++passed == most_retries_at_once) break;
  }
  return nullptr;
}

bool Queue::heartbeat(LeaseId lease, Time now) {
  Task* task = leased(lease);
  if (task != nullptr) task->last_heartbeat = now;
  return task != nullptr;
}

bool Queue::report(wire::Report report, Time now) {
  Task* task = leased(lease_id_from(report.lease));
  if (task != nullptr) change(*task, [&] { task->report(std::move(report), now, retries_); });
  return task != nullptr;
}

bool Queue::cancel(TaskId id) {
  const auto found = tasks_.find(id);
  if (found == tasks_.end() || has_ended(found->second.state)) return false;
  change(found->second, [&] { found->second.cancel(); });
  return true;
}

void Queue::expire(Time now) {
  busy_by_type_.clear();
  for (auto next = running_.begin(); next != running_.end();) {
    Task& task = *(next++)->second;
    if (task.is_overdue(now, rules_)) change(task, [&] { task.expire(now, rules_, retries_); });
  }
}

void Queue::plan_retries() {
  for (std::size_t left = most_retries_at_once; left > 0; --left) {
    const auto next = avoiding_.upper_bound(last_planned_);
    last_planned_ = next == avoiding_.end() ? TaskId{} : *next;
    if (next == avoiding_.end()) return;
    Task& task = tasks_.at(last_planned_);
    Task planned = task;
    planned.plan_retry(retries_);
    if (planned.avoided != task.avoided) change(task, [&] { task = std::move(planned); });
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

const WorkerIds& Queue::busy_with(const std::string& type) {
  if (const auto known = busy_by_type_.find(type); known != busy_by_type_.end())
    return known->second;
  std::set<std::string> busy;
  for (const auto& [id, task] : running_) {
    if (task->spec->type == type) busy.insert(task->worker);
  }
  return busy_by_type_[type] = WorkerIds(busy.begin(), busy.end());
}

void Queue::unlist(const Task& task) {
  if (task.state == State::running) {
    running_.erase(task.id);
    if (--running_by_group_[task.spec->group] == 0) running_by_group_.erase(task.spec->group);
  } else if (task.state == State::queued) {
    const auto tasks = waiting_.find(QueueKey::of(*task.spec));
    tasks->second.erase(task.ticket);
    if (tasks->second.empty()) waiting_.erase(tasks);
    if (!task.avoided.empty()) avoiding_.erase(task.id);
  }
}

void Queue::list(Task& task) {
  if (task.state == State::running) {
    running_.emplace(task.id, &task);
    ++running_by_group_[task.spec->group];
  } else if (task.state == State::queued) {
    ByTicket& tasks = waiting_[QueueKey::of(*task.spec)];
    tasks.emplace_hint(tasks.end(), task.ticket, &task);
    if (!task.avoided.empty()) avoiding_.insert(task.id);
  }
}

}  // namespace brood::router
