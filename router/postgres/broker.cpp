#include "router/postgres/broker.hpp"

#include "common/crypto.hpp"
#include "router/postgres/rosters.hpp"
#include "router/postgres/tasks.hpp"
#include "router/postgres/transactions.hpp"

namespace brood::router::postgres {
namespace {

struct Reported {
  std::vector<Task> tasks;
  std::vector<wire::Report::Kind> kinds;  // One for each task.
  std::vector<std::string> lost;
  Leases leases;
};

Reported apply(Connection& database, const std::vector<wire::Report>& reports) {
  std::vector<TaskId> ids;
  ids.reserve(reports.size());
  for (const wire::Report& report : reports) ids.push_back(lease_id_from(report.lease).task);
  std::map<TaskId, Task> locked = lock_tasks(database, ids);
  Reported reported;
  for (const wire::Report& report : reports) {
    const LeaseId lease = lease_id_from(report.lease);
    const auto found = locked.find(lease.task);
    if (found == locked.end() || !found->second.is_held_by(lease)) {
      reported.lost.push_back(report.lease);
      continue;
    }
    found->second.report(report.kind, report.text);
    reported.tasks.push_back(std::move(locked.extract(found).mapped()));
    reported.kinds.push_back(report.kind);
  }
  save(database, reported.tasks);
  return reported;
}

class SharedBroker : public Broker {
 public:
  SharedBroker(EventLoop& loop, Roster& roster, const std::string& url,
               const BrokerOptions& options)
      : options_(options),
        roster_(roster),
        watchers_(loop, [this](Watcher& watcher) { look(watcher); }),
        tending_(loop),
        transactions_(loop, url,
                      {.on_connected = [this] { watchers_.give_up_all(); },
                       .on_notified = [this](const auto& news) { on_notified(news); }}) {
    tend();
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
            [format](const Sighting& seen) {
              return seen.ended.empty() ? http::problem(503, "the task was lost in an outage")
                                        : format(seen.ended.front());
            });
    });
  }

  void watch(std::vector<TaskId> ids, Time deadline, const http::Reply& reply,
             Format<Sighting> format) override {
    look(
        {.ids = std::move(ids), .deadline = deadline, .reply = reply, .format = std::move(format)});
  }

  void cancel(TaskId id, const http::Reply& reply, Format<Sighting> format) override {
    transact(
        reply,
        [id](Connection& database) {
          std::vector<Task> tasks;
          for (auto& [same, task] : lock_tasks(database, {id})) tasks.emplace_back(task).cancel();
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
    transact(
        reply,
        [this, reports = std::move(reports), next = std::move(next)](Connection& database) {
          Reported reported = apply(database, reports);
          if (next) reported.leases = leases_for(database, *next);
          return reported;
        },
        [this, reply, format](const Reported& reported) {
          count(reported.tasks);
          for (std::size_t i = 0; i < reported.tasks.size(); ++i)
            roster_.count(reported.tasks[i].worker, reported.kinds[i]);
          deliver(reported.leases, reply, format(reported.lost, reported.leases));
        });
  }

  void heartbeat(std::vector<std::string> leases, const http::Reply& reply,
                 Format<std::vector<std::string>> format) override {
    transact(
        reply,
        [leases = std::move(leases)](Connection& database) { return renew(database, leases); },
        [reply, format](const std::vector<std::string>& lost) { reply->send(format(lost)); });
  }

  void survey(const http::Reply& reply, Format<Survey> format) override {
    transact(
        reply,
        [this, own = roster_.workers(), counts = counts_](Connection& database) {
          Survey all = postgres::survey(database);
          all.workers = all_workers(database, id_, own);
          all.counts = counts;
          return all;
        },
        [reply, format](const Survey& all) { reply->send(format(all)); });
  }

  std::vector<Lane> lanes() const override { return lanes_; }

 private:
  struct Watcher {
    std::vector<TaskId> ids;
    Time deadline;
    http::Reply reply;
    Format<Sighting> format;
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
    for (const Task& task : take(database, request, random_))
      leases.push_back(task.for_worker(options_.rules));
    return leases;
  }

  void deliver(const Leases& leases, const http::Reply& reply, http::Response response) {
    if (!reply->abandoned() || leases.empty()) return reply->send(std::move(response));
    std::vector<wire::Report> hand_backs;
    for (const wire::Lease& lease : leases) hand_backs.push_back({.lease = lease.id});
    transact(
        nullptr, [hand_backs](Connection& database) { return apply(database, hand_backs); },
        [](const Reported&) {});
  }

  void look(const Watcher& watcher) {
    if (watcher.reply->abandoned()) return;
    transact(
        watcher.reply, [ids = watcher.ids](Connection& database) { return find(database, ids); },
        [this, watcher](const Sighting& seen) {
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
      while (auto watcher = watchers_.take(task_id_from(one.payload))) look(*watcher);
    }
    if (std::ranges::count(news, "brood_queued", &Notification::channel) > 0) call_workers();
  }

  /// As many as there are tasks for. One that comes too late waits again.
  void call_workers() {
    transact(
        nullptr,
        [most = roster_.waiters() + 1](Connection& database) { return backlogs(database, most); },
        [this](const std::vector<Backlog>& waiting) {
          lanes_.clear();
          for (const Backlog& backlog : waiting) {
            lanes_.push_back(backlog.lane);
            for (std::size_t left = backlog.tasks; left > 0; --left) {
              auto waiter = roster_.call(backlog.lane);
              if (!waiter) break;
              lease(std::move(waiter->request), waiter->reply, std::move(waiter->format));
            }
          }
        });
  }

  /// Every router does the chores, so none is missed when it goes.
  void tend() {
    std::vector<TaskId> open;
    std::vector<TaskId> closed;
    for (const auto& [id, reply] : held_) (reply.expired() ? closed : open).push_back(id);
    const auto again = [this] {
      tending_.set(std::min(Seconds(0.5), options_.rules.heartbeat_period()), [this] { tend(); });
    };
    transactions_.post(
        {.work = [=, this, own = roster_.workers()](Connection& database) -> std::function<void()> {
           publish(database, id_, own);
           hold(database, open);
           remove(database, closed, options_.retention, options_.rules.heartbeat_timeout);
           return [=, this, expired = expire(database, options_.rules)] {
             for (const TaskId id : closed) held_.erase(id);
             count(expired);
             call_workers();  // A task that another router took and rolled back is not notified.
             again();
           };
         },
         .on_failed = [again](const http::Response&) { again(); }});
  }

  const BrokerOptions options_;
  const std::string id_ = random_hex(8);

  // For the database's thread:
  Random random_{random_seed()};
  std::size_t room_ = 0;

  Roster& roster_;
  Counts counts_;
  std::vector<Lane> lanes_;
  std::map<TaskId, std::weak_ptr<http::Exchange>> held_;
  LongPolls<TaskId, Watcher> watchers_;
  Timer tending_;
  Transactions transactions_;
};

}  // namespace

std::unique_ptr<Broker> make_broker(EventLoop& loop, Roster& roster, const std::string& url,
                                    const BrokerOptions& options) {
  return std::make_unique<SharedBroker>(loop, roster, url, options);
}

}  // namespace brood::router::postgres
