// The broker of a router that has its store to itself: the queue is in memory, and a journal
// carries its changes to an SQLite file.
#pragma once

#include <unordered_map>

#include "router/broker.hpp"
#include "router/sqlite/journal.hpp"

namespace brood::router {

class SqliteBroker : public Broker {
 public:
  SqliteBroker(EventLoop& loop, Roster& roster, const std::filesystem::path& file,
               const BrokerOptions& options);

  void submit(std::vector<wire::TaskSpec> specs, const http::Reply& reply,
              Format<std::vector<TaskId>, bool> format) override;
  void run(wire::TaskSpec spec, const http::Reply& reply, Format<wire::TaskStatus> format) override;
  void watch(std::vector<TaskId> ids, Time deadline, const http::Reply& reply,
             Format<Lookup> format) override;
  void cancel(TaskId id, const http::Reply& reply, Format<Lookup> format) override;
  void lease(LeaseRequest request, const http::Reply& reply, Format<Leases> format) override;
  void report(std::vector<wire::Report> reports, std::optional<LeaseRequest> next,
              const http::Reply& reply, Format<std::vector<std::string>, Leases> format) override;
  void heartbeat(std::vector<std::string> leases, const http::Reply& reply,
                 Format<std::vector<std::string>> format) override;
  void list(Page page, const http::Reply& reply, Format<Listing> format) override;
  void overview(const http::Reply& reply, Format<Overview> format) override;
  void check_readiness(const http::Reply& reply, Format<> format) override;
  std::vector<QueueKey> queues() const override;

  const Queue& queue() const { return queue_; }

 private:
  struct Watcher {
    std::vector<TaskId> ids;
    http::Reply reply;
    Format<Lookup> format;
  };
  struct Runner {
    http::Reply reply;
    Format<wire::TaskStatus> format;
  };

  Lookup unfinished(TaskId id) const;
  Lookup unfinished(const std::vector<TaskId>& ids) const;
  void check_room(std::size_t tasks, std::size_t bytes) const;
  TaskId add(wire::TaskSpec spec, bool durable);
  Leases take(const LeaseRequest& request);
  void deliver(Leases leases, std::vector<TaskId> also_changed, const http::Reply& reply,
               Format<Leases> format);
  void pass_on_changes();
  void offer_to_idle_workers(const Task& task);
  void advance_retries();
  void on_ended(std::vector<Task>& tasks);
  void look_up(std::vector<TaskId> ids, const http::Reply& reply, Format<Lookup> format);
  void remove_old_tasks();

  BrokerOptions options_;
  Roster& roster_;
  TaskFile file_;
  Queue queue_;
  std::unordered_map<std::string, TaskId> keys_;
  std::int64_t last_id_ = 0;
  Counts counts_;
  Time started_ = Clock::now();

  LongPolls<TaskId, Watcher> watchers_;
  std::unordered_map<TaskId, Runner> runners_;

  Timer expiry_;
  Timer retrying_;
  Timer cleaning_;
  Journal journal_;
};

}  // namespace brood::router
