#include "router/sqlite/broker.hpp"

#include <algorithm>
#include <ranges>

#include "common/crypto.hpp"
#include "common/log.hpp"

namespace brood::router {
namespace {

constexpr int removals_per_commit = 5000;

http::Response disk_problem() {
  return http::problem(507,
                       "the router's disk is full or failing; it keeps what it has, and takes more "
                       "once there is room");
}

}  // namespace

SqliteBroker::SqliteBroker(EventLoop& loop, Roster& roster, const std::filesystem::path& file,
                           const BrokerOptions& options)
    : options_(options),
      roster_(roster),
      file_(file),
      queue_(options.rules, Random(random_seed()), roster.workers(), roster.health()),
      watchers_(loop,
                [this](Watcher& watcher) {
                  if (!watcher.reply->abandoned())
                    watcher.reply->send(watcher.format(unfinished(watcher.ids)));
                }),
      expiry_(loop),
      retrying_(loop),
      cleaning_(loop),
      journal_(loop, queue_, file_,
               {.on_ended = [this](std::vector<Task>& tasks) { on_ended(tasks); },
                .on_refused =
                    [this](TaskId id) {
                      keys_.erase(queue_.find(id)->spec->key);
                      queue_.forget(id);
                    }}) {
  TaskFile::Contents contents = file_.load();
  for (Task& task : contents.unfinished) queue_.add(std::move(task), Clock::now());
  queue_.take_changes();
  keys_.insert(contents.keys.begin(), contents.keys.end());
  // Ids go on from the time of day, so that none from a lost or cleaned store means a new task.
  const auto today = std::chrono::system_clock::now().time_since_epoch();
  last_id_ = std::max(static_cast<std::int64_t>(contents.last_id),
                      std::chrono::duration_cast<std::chrono::microseconds>(today).count());

  expiry_.repeat(std::min(Seconds(0.1), options.rules.heartbeat_timeout / 4), [this] {
    queue_.expire(Clock::now());
    pass_on_changes();
  });
  retrying_.repeat(Seconds(0.5), [this] { advance_retries(); });
  remove_old_tasks();
}

void SqliteBroker::submit(std::vector<wire::TaskSpec> specs, const http::Reply& reply,
                          Format<std::vector<TaskId>, bool> format) {
  std::size_t fresh = 0;
  std::size_t bytes = 0;
  for (const wire::TaskSpec& spec : specs) {
    if (keys_.contains(spec.key)) continue;
    ++fresh;
    bytes += spec.payload.size();
  }
  if (fresh > 0 && !journal_.has_room()) return reply->send(disk_problem());
  check_room(fresh, bytes);

  std::vector<TaskId> ids;
  for (wire::TaskSpec& spec : specs) {
    const auto known = keys_.find(spec.key);
    ids.push_back(known == keys_.end() ? add(std::move(spec), true) : known->second);
  }
  pass_on_changes();
  journal_.when_saved(ids, [reply, response = format(ids, fresh > 0)](bool saved) {
    reply->send(saved ? response : disk_problem());
  });
}

void SqliteBroker::run(wire::TaskSpec spec, const http::Reply& reply,
                       Format<wire::TaskStatus> format) {
  check_room(1, spec.payload.size());
  const TaskId id = add(std::move(spec), false);
  runners_.emplace(id, Runner{.reply = reply, .format = std::move(format)});
  reply->on_abandon([this, id] {
    queue_.cancel(id);
    pass_on_changes();
  });
  pass_on_changes();
}

void SqliteBroker::lease(LeaseRequest request, const http::Reply& reply, Format<Leases> format) {
  Leases leases = take(request);
  if (leases.empty() && request.deadline > Clock::now())
    return roster_.wait(
        {.request = std::move(request), .reply = reply, .format = std::move(format)});
  deliver(std::move(leases), {}, reply, std::move(format));
}

void SqliteBroker::report(std::vector<wire::Report> reports, std::optional<LeaseRequest> next,
                          const http::Reply& reply,
                          Format<std::vector<std::string>, Leases> format) {
  std::vector<TaskId> ids;
  std::vector<std::string> lost;
  const Time now = Clock::now();
  for (wire::Report& report : reports) {
    const LeaseId lease = lease_id_from(report.lease);
    // A repeated report waits too, in case the first one is not on disk yet.
    ids.push_back(lease.task);
    std::string named = report.lease;
    const wire::Report::Kind kind = report.kind;
    if (!queue_.report(std::move(report), now)) {
      lost.push_back(std::move(named));
    } else {
      roster_.count(queue_.find(lease.task)->worker, kind);
    }
  }
  pass_on_changes();
  deliver(next ? take(*next) : Leases(), std::move(ids), reply,
          [format = std::move(format), lost = std::move(lost)](const Leases& taken) {
            return format(lost, taken);
          });
}

void SqliteBroker::heartbeat(std::vector<std::string> leases, const http::Reply& reply,
                             Format<std::vector<std::string>> format) {
  std::erase_if(leases, [&](const std::string& lease) {
    return queue_.heartbeat(lease_id_from(lease), Clock::now());
  });
  reply->send(format(leases));
}

void SqliteBroker::watch(std::vector<TaskId> ids, Time deadline, const http::Reply& reply,
                         Format<Lookup> format) {
  std::vector<TaskId> elsewhere;
  std::ranges::copy_if(ids, std::back_inserter(elsewhere), [&](TaskId id) {
    const Task* task = queue_.find(id);
    return task == nullptr || !task->durable;
  });
  if (!elsewhere.empty()) return look_up(std::move(elsewhere), reply, std::move(format));
  if (deadline <= Clock::now()) return reply->send(format(unfinished(ids)));
  watchers_.add(ids, deadline, reply, {.ids = ids, .reply = reply, .format = std::move(format)});
}

void SqliteBroker::cancel(TaskId id, const http::Reply& reply, Format<Lookup> format) {
  if (const Task* task = queue_.find(id); task != nullptr && task->durable) queue_.cancel(id);
  pass_on_changes();
  journal_.when_saved({id}, [this, id, reply, format = std::move(format)](bool saved) {
    if (!saved) return reply->send(disk_problem());
    look_up({id}, reply, format);
  });
}

void SqliteBroker::list(Page page, const http::Reply& reply, Format<Listing> format) {
  Listing waiting;
  for (const auto& [id, task] : queue_.tasks()) {
    const bool is_beyond = waiting.size() == page.size && id > waiting.rbegin()->first;
    if (!task.durable || id <= page.after || is_beyond) continue;
    const wire::State state = has_ended(task.state) ? unfinished(id).unfinished.state : task.state;
    if (page.has(task.spec->type, state)) waiting[id] = unfinished(id).unfinished;
    if (waiting.size() > page.size) waiting.erase(std::prev(waiting.end()));
  }
  journal_.with_store([page, waiting, reply, format = std::move(format)](TaskFile& store) {
    http::Response response;
    try {
      Listing tasks = store.list_ended(page);
      tasks.insert(waiting.begin(), waiting.end());
      response = format(tasks);
    } catch (const std::exception&) {
      response = http::current_problem();
    }
    return [reply, response = std::move(response)]() mutable { reply->send(std::move(response)); };
  });
}

void SqliteBroker::overview(const http::Reply& reply, Format<Overview> format) {
  Overview overview{.waiting = {},
                    .running = {},
                    .workers = roster_.workers(),
                    .set_aside = roster_.health().set_aside(),
                    .counts = counts_};
  for (const auto& [queue, tasks] : queue_.waiting()) overview.waiting[queue] = tasks.size();
  for (const auto& [id, task] : queue_.running()) {
    overview.running.push_back(
        {.id = id, .type = task->spec->type, .worker = task->worker, .started = task->started});
  }
  reply->send(format(overview));
}

void SqliteBroker::check_readiness(const http::Reply& reply, Format<> format) {
  reply->send(journal_.has_room() && !journal_.is_failing() ? format() : disk_problem());
}

std::vector<QueueKey> SqliteBroker::queues() const {
  const auto queues = std::views::keys(queue_.waiting());
  return {queues.begin(), queues.end()};
}

/// The task's end, if it has one, is not on disk yet and so may not be told.
Lookup SqliteBroker::unfinished(const std::vector<TaskId>& ids) const {
  const auto running = std::ranges::find_if(ids, [&](TaskId id) {
    const Task* task = queue_.find(id);
    return task != nullptr && !task->worker.empty();
  });
  return unfinished(running == ids.end() ? ids.front() : *running);
}

Lookup SqliteBroker::unfinished(TaskId id) const {
  const Task* task = queue_.find(id);
  if (task == nullptr) return {.unknown = {id}};
  wire::TaskStatus status = task->status();
  if (has_ended(status.state)) {
    if (status.state == wire::State::done) --status.attempts;
    status.state = task->worker.empty() ? wire::State::queued : wire::State::running;
  }
  return {.unfinished = std::move(status)};
}

void SqliteBroker::check_room(std::size_t tasks, std::size_t bytes) const {
  if (tasks > 0 && (queue_.size() + tasks > options_.max_tasks ||
                    queue_.payload_bytes() + bytes > options_.max_payload_bytes)) {
    throw http::StatusError(
        503, "the queue is full: it holds up to {} unfinished tasks with {} MiB of payloads",
        options_.max_tasks, options_.max_payload_bytes >> 20);
  }
}

TaskId SqliteBroker::add(wire::TaskSpec spec, bool durable) {
  const TaskId id{++last_id_};
  if (!spec.key.empty()) keys_.emplace(spec.key, id);
  queue_.add(
      {.id = id, .spec = std::make_shared<wire::TaskSpec>(std::move(spec)), .durable = durable},
      Clock::now());
  if (durable) journal_.note(id, true);
  ++counts_.submitted;
  return id;
}

Leases SqliteBroker::take(const LeaseRequest& request) {
  Leases leases;
  const Time now = Clock::now();
  for (std::size_t bytes = 0; leases.size() < request.max_tasks && bytes < wire::max_value_bytes;) {
    const Task* task = queue_.take(request.worker, now);
    if (task == nullptr) break;
    bytes += task->spec->payload.size();
    leases.push_back(task->for_worker(options_.rules));
    if (task->durable) journal_.note(task->id, false);
  }
  return leases;
}

void SqliteBroker::deliver(Leases leases, std::vector<TaskId> also_changed,
                           const http::Reply& reply, Format<Leases> format) {
  for (const wire::Lease& lease : leases) also_changed.push_back(lease_id_from(lease.id).task);
  journal_.when_saved(also_changed, [this, reply, leases = std::move(leases),
                                     format = std::move(format)](bool saved) {
    if (saved && !reply->abandoned()) return reply->send(format(leases));
    reply->send(disk_problem());
    for (const wire::Lease& lease : leases) {
      queue_.report({.lease = lease.id, .kind = wire::Report::Kind::hand_back}, Clock::now());
    }
    pass_on_changes();
  });
}

void SqliteBroker::pass_on_changes() {
  for (const TaskId id : queue_.take_changes()) {
    const Task* task = queue_.find(id);
    // `take` has told the journal of the running ones.
    if (task == nullptr || task->state == wire::State::running) continue;
    if (task->durable) journal_.note(id, false);
    if (task->state == wire::State::queued) {
      offer_to_idle_workers(*task);
    } else if (!task->durable) {
      const Runner runner = std::move(runners_.extract(id).mapped());
      http::Response response = runner.format(task->status());
      ++counts_.ended[task->state];
      queue_.forget(id);
      runner.reply->send(std::move(response));
    }
  }
}

void SqliteBroker::offer_to_idle_workers(const Task& task) {
  if (roster_.waiters() == 0) return;
  const TaskId id = task.id;
  const QueueKey queue = QueueKey::of(*task.spec);
  // A worker may pick another task than this one, so go on until this one is taken.
  for (const Task* waiting = &task; waiting != nullptr && waiting->state == wire::State::queued;
       waiting = queue_.find(id)) {
    auto waiter = roster_.take_waiter(
        queue, [&](const std::string& worker) { return !waiting->avoids(worker); });
    if (!waiter) return;
    deliver(take(waiter->request), {}, waiter->reply, std::move(waiter->format));
  }
}

/// For what changes with time alone: workers leave, and probes fall due.
void SqliteBroker::advance_retries() {
  if (!queue_.has_retries() && !roster_.health().any_set_aside()) return;
  if (since(started_) > Retries::time_to_reconnect) queue_.plan_retries();
  pass_on_changes();
  for (const QueueKey& queue : queues()) {
    const auto finds_task = [&](const std::string& worker) {
      const auto tasks = queue_.waiting().find(queue);
      return tasks != queue_.waiting().end() && Queue::first_for(worker, tasks->second) != nullptr;
    };
    while (auto waiter = roster_.take_waiter(queue, finds_task))
      deliver(take(waiter->request), {}, waiter->reply, std::move(waiter->format));
  }
}

void SqliteBroker::on_ended(std::vector<Task>& tasks) {
  for (const Task& task : tasks) {
    ++counts_.ended[task.state];
    queue_.forget(task.id);
  }
  for (const Task& task : tasks) {
    while (auto watcher = watchers_.take(task.id)) {
      Lookup lookup;
      for (const TaskId id : watcher->ids) {
        const auto found = std::ranges::lower_bound(tasks, id, {}, &Task::id);
        if (found != tasks.end() && found->id == id) lookup.ended.push_back(found->status());
      }
      watcher->reply->send(watcher->format(lookup));
    }
  }
}

void SqliteBroker::look_up(std::vector<TaskId> ids, const http::Reply& reply,
                           Format<Lookup> format) {
  journal_.with_store([ids = std::move(ids), reply, format = std::move(format)](TaskFile& store) {
    http::Response response;
    try {
      Lookup lookup;
      std::size_t bytes = 0;
      for (auto id = ids.begin(); id != ids.end() && bytes < wire::max_value_bytes; ++id) {
        if (auto status = store.find_ended(*id)) {
          bytes += status->outcome.size();
          lookup.ended.push_back(std::move(*status));
        } else {
          lookup.unknown.push_back(*id);
        }
      }
      response = format(lookup);
    } catch (const std::exception&) {
      response = http::current_problem();
    }
    return [reply, response = std::move(response)]() mutable { reply->send(std::move(response)); };
  });
}

void SqliteBroker::remove_old_tasks() {
  const auto retention = std::chrono::duration_cast<Date::duration>(options_.retention);
  journal_.with_store([this, retention](TaskFile& store) {
    std::vector<std::string> keys;
    try {
      keys = store.remove_ended(std::chrono::system_clock::now() - retention, removals_per_commit);
    } catch (const std::exception& error) {
      log::warn("cannot remove old tasks: {}", error.what());
    }
    return [this, keys = std::move(keys)] {
      for (const std::string& key : keys) keys_.erase(key);
      const Seconds pause = std::min(options_.retention / 4, Seconds(10));
      cleaning_.set(keys.size() == removals_per_commit ? Seconds(0) : pause,
                    [this] { remove_old_tasks(); });
    };
  });
}

}  // namespace brood::router
