#include "router/postgres/broker.hpp"

#include "common/crypto.hpp"
#include "router/postgres/leases.hpp"
#include "router/postgres/rosters.hpp"
#include "router/postgres/tasks.hpp"
#include "router/postgres/transactions.hpp"

namespace brood::router::postgres {
namespace {

class SharedBroker : public Broker {
 public:
  SharedBroker(EventLoop& loop, Roster& roster, const std::string& url,
               const BrokerOptions& options)
      : options_(options),
        health_(roster.health()),
        roster_(roster),
        watchers_(loop, [this](Watcher& watcher) { look_up(watcher); }),
        maintenance_(loop),
        transactions_(loop, url,
                      {.on_connected = [this] { watchers_.give_up_all(); },
                       .on_notified = [this](const auto& news) { on_notified(news); }}) {
    maintain();
  }

  void submit(std::vector<wire::TaskSpec> specs, const http::Reply& reply,
              Format<std::vector<TaskId>, bool> format) override {
    add(std::move(specs), /*held=*/false, reply, [reply, format](const Insertion& added) {
      reply->send(format(added.ids, added.fresh > 0));
    });
  }

  void run(wire::TaskSpec spec, const http::Reply& reply,
           Format<wire::TaskStatus> format) override {
    add({std::move(spec)}, /*held=*/true, reply, [this, reply, format](const Insertion& added) {
      held_[added.ids.front()] = reply;
      watch(added.ids, after(Clock::now(), std::chrono::years(1)), reply,
            [format](const Lookup& seen) {
              return seen.ended.empty() ? http::problem(503, "the task was lost in an outage")
                                        : format(seen.ended.front());
            });
    });
  }

  void watch(std::vector<TaskId> ids, Time deadline, const http::Reply& reply,
             Format<Lookup> format) override {
    look_up(
        {.ids = std::move(ids), .deadline = deadline, .reply = reply, .format = std::move(format)});
  }

  void cancel(TaskId id, const http::Reply& reply, Format<Lookup> format) override {
    transact(
        reply,
        [id](Connection& database) {
          std::vector<Task> tasks;
          for (auto& [locked_id, task] : lock_tasks(database, {id})) {
            task.cancel();
            tasks.push_back(std::move(task));
          }
          save(database, tasks);
          return std::pair(tasks, find(database, {id}));
        },
        [this, reply, format](const auto& outcome) {
          count(outcome.first);
          reply->send(format(outcome.second));
        });
  }

  void lease(LeaseRequest request, const http::Reply& reply, Format<Leases> format) override {
    transact(
        reply, [this, request](Connection& database) { return leases_for(database, request); },
        [this, request, reply, format](const Leases& leases) {
          if (leases.empty() && request.deadline > Clock::now() && !reply->abandoned())
            return roster_.wait({.request = request, .reply = reply, .format = format});
          deliver(leases, reply, format(leases));
        });
  }

  void report(std::vector<wire::Report> reports, std::optional<LeaseRequest> next,
              const http::Reply& reply, Format<std::vector<std::string>, Leases> format) override {
    const bool has_error =
        std::ranges::count(reports, wire::Report::Kind::error, &wire::Report::kind) > 0;
    transact(
        reply,
        [this, reports = std::move(reports), next = std::move(next),
         own = has_error ? roster_.workers() : Workers()](Connection& database) {
          Reported reported = apply(database, reports, retries_among(database, id_, own, health_));
          return std::pair(std::move(reported), next ? leases_for(database, *next) : Leases());
        },
        [this, reply, format](const std::pair<Reported, Leases>& outcome) {
          const auto& [reported, leases] = outcome;
          count(reported.tasks);
          for (std::size_t i = 0; i < reported.tasks.size(); ++i)
            roster_.count(reported.tasks[i].worker, reported.kinds[i]);
          deliver(leases, reply, format(reported.lost, leases));
        });
  }

  void heartbeat(std::vector<std::string> leases, const http::Reply& reply,
                 Format<std::vector<std::string>> format) override {
    transact(
        reply,
        [leases = std::move(leases)](Connection& database) { return renew(database, leases); },
        [reply, format](const std::vector<std::string>& lost) { reply->send(format(lost)); });
  }

  void list(Page page, const http::Reply& reply, Format<Listing> format) override {
    transact(
        reply, [page](Connection& database) { return postgres::list(database, page); },
        [reply, format](const Listing& tasks) { reply->send(format(tasks)); });
  }

  void overview(const http::Reply& reply, Format<Overview> format) override {
    transact(
        reply,
        [this, own = roster_.workers(), counts = counts_](Connection& database) {
          Overview all = postgres::overview(database);
          all.workers = all_workers(database, id_, own);
          all.set_aside = health_.set_aside();
          all.counts = counts;
          return all;
        },
        [reply, format](const Overview& all) { reply->send(format(all)); });
  }

  void check_readiness(const http::Reply& reply, Format<> format) override {
    transact(
        reply,
        // It changes no row, but fails as any write would.
        [](Connection& database) { return database.run("UPDATE tasks SET id = 0 WHERE false"); },
        [reply, format](const std::vector<Row>&) { reply->send(format()); });
  }

  std::vector<QueueKey> queues() const override { return queues_; }

 private:
  struct Watcher {
    std::vector<TaskId> ids;
    Time deadline;
    http::Reply reply;
    Format<Lookup> format;
  };

  /// `work` runs on the database's thread, and `then` gets its outcome on the loop.
  template <class Work, class Then>
  void transact(const http::Reply& reply, Work work, Then then) {
    transactions_.post({.work = [work = std::move(work), then = std::move(then)](
                                    Connection& database) -> std::function<void()> {
                          return [then, outcome = work(database)] { then(outcome); };
                        },
                        .on_failed =
                            [reply](const http::Response& problem) {
                              if (reply) reply->send(problem);
                            }});
  }

  void add(std::vector<wire::TaskSpec> specs, bool held, const http::Reply& reply,
           const std::function<void(const Insertion&)>& then) {
    transact(
        reply,
        [this, specs = std::move(specs), held](Connection& database) {
          return has_room(database, specs) ? std::optional(insert(database, specs, held))
                                           : std::nullopt;
        },
        [this, reply, then](const std::optional<Insertion>& added) {
          if (!added) {
            return reply->send(http::problem(
                503, fmt::format("the queue is full: it holds up to {} unfinished tasks",
                                 options_.max_tasks)));
          }
          counts_.submitted += added->fresh;
          then(*added);
        });
  }

  /// Counting takes long, so it is done only when this router alone may have used up the room.
  bool has_room(Connection& database, const std::vector<wire::TaskSpec>& specs) {
    std::size_t wanted = specs.size();
    if (wanted > room_) {
      room_ = options_.max_tasks - std::min(options_.max_tasks, count_unfinished(database));
      wanted = count_fresh(database, specs);
    }
    if (wanted > room_) return false;
    room_ -= wanted;
    return true;
  }

  Leases leases_for(Connection& database, const LeaseRequest& request) {
    Leases leases;
    for (const Task& task : take(database, request, health_, random_))
      leases.push_back(task.for_worker(options_.rules));
    return leases;
  }

  void deliver(const Leases& leases, const http::Reply& reply, http::Response response) {
    if (!reply->abandoned() || leases.empty()) return reply->send(std::move(response));
    std::vector<wire::Report> hand_backs;
    for (const wire::Lease& lease : leases) hand_backs.push_back({.lease = lease.id});
    transact(
        nullptr,
        [this, hand_backs](Connection& database) {
          return apply(database, hand_backs, retries_among(database, id_, {}, health_));
        },
        [](const Reported&) {});
  }

  void look_up(const Watcher& watcher) {
    if (watcher.reply->abandoned()) return;
    transact(
        watcher.reply, [ids = watcher.ids](Connection& database) { return find(database, ids); },
        [this, watcher](const Lookup& seen) {
          if (seen.ended.empty() && seen.unknown.empty() && watcher.deadline > Clock::now() &&
              !watcher.reply->abandoned()) {
            return watchers_.add(watcher.ids, watcher.deadline, watcher.reply, watcher);
          }
          watcher.reply->send(watcher.format(seen));
        });
  }

  void count(const std::vector<Task>& changed) {
    for (const Task& task : changed) {
      if (has_ended(task.state)) ++counts_.ended[task.state];
    }
  }

  void on_notified(const std::vector<Notification>& news) {
    for (const Notification& one : news) {
      if (one.channel != "brood_ended") continue;
      while (auto watcher = watchers_.take(task_id_from(one.payload))) look_up(*watcher);
    }
    if (std::ranges::count(news, "retry", &Notification::payload) > 0) wake_workers_for_retries();
    if (std::ranges::count(news, "brood_queued", &Notification::channel) > 0) wake_workers();
  }

  /// As many as there are tasks for. One that comes too late waits again.
  void wake_workers() {
    transact(
        nullptr,
        [most = roster_.waiters() + 1](Connection& database) { return backlogs(database, most); },
        [this](const std::vector<Backlog>& waiting) {
          queues_.clear();
          for (const Backlog& backlog : waiting) {
            queues_.push_back(backlog.queue);
            for (std::size_t left = backlog.tasks; left > 0; --left) {
              if (!wake_worker(backlog.queue)) break;
            }
          }
        });
  }

  void wake_workers_for_retries() {
    if (roster_.waiters() == 0) return;
    transact(nullptr, waiting_retries, [this](const std::vector<WaitingRetry>& retries) {
      for (const WaitingRetry& retry : retries) {
        wake_worker(retry.queue, [&](const std::string& worker) {
          return !std::ranges::binary_search(retry.avoided, worker);
        });
      }
    });
  }

  bool wake_worker(const QueueKey& queue, const Roster::Filter& is_wanted = {}) {
    auto waiter = roster_.take_waiter(queue, is_wanted);
    if (waiter) lease(std::move(waiter->request), waiter->reply, std::move(waiter->format));
    return waiter.has_value();
  }

  /// Gives the tasks that changed.
  std::vector<Task> expire_and_plan(Connection& database, const Workers& own) {
    const Retries retries = retries_among(database, id_, own, health_);
    std::vector<Task> changed = expire(database, options_.rules, retries);
    if (since(database.connected()) > Retries::time_to_reconnect)
      std::ranges::move(plan_retries(database, retries, last_planned_),
                        std::back_inserter(changed));
    return changed;
  }

  /// Every router does this, so none is missed when it goes.
  void maintain() {
    std::vector<TaskId> open;
    std::vector<TaskId> closed;
    for (const auto& [id, reply] : held_) {
      if (reply.expired()) {
        closed.push_back(id);
      } else {
        open.push_back(id);
      }
    }
    const auto again = [this] {
      maintenance_.set(std::min(Seconds(0.5), options_.rules.heartbeat_period()),
                       [this] { maintain(); });
    };
    transactions_.post(
        {.work = [=, this, own = roster_.workers()](Connection& database) -> std::function<void()> {
           learn_health(database, id_, health_);
           publish(database, id_, own, health_);
           hold(database, open);
           remove(database, closed, options_.retention, options_.rules.heartbeat_timeout);
           return [=, this, changed = expire_and_plan(database, own)] {
             for (const TaskId id : closed) held_.erase(id);
             count(changed);
             // Nothing notifies of a probe that falls due, or of a lease that was rolled back.
             wake_workers_for_retries();
             wake_workers();
             again();
           };
         },
         .on_failed = [again](const http::Response&) { again(); }});
  }

  const BrokerOptions options_;
  const std::string id_ = random_hex(8);
  WorkerHealth& health_;

  // For the database's thread:
  Random random_{random_seed()};
  std::size_t room_ = 0;
  TaskId last_planned_{};

  Roster& roster_;
  Counts counts_;
  std::vector<QueueKey> queues_;
  std::map<TaskId, std::weak_ptr<http::Exchange>> held_;
  LongPolls<TaskId, Watcher> watchers_;
  Timer maintenance_;
  Transactions transactions_;
};

}  // namespace

std::unique_ptr<Broker> make_broker(EventLoop& loop, Roster& roster, const std::string& url,
                                    const BrokerOptions& options) {
  return std::make_unique<SharedBroker>(loop, roster, url, options);
}

}  // namespace brood::router::postgres
