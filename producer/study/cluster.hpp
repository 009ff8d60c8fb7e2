// Watches a router's workers and queues, for the study loop and for the dashboard.
#pragma once

#include <deque>
#include <map>
#include <mutex>
#include <set>
#include <thread>

#include "common/json.hpp"
#include "common/router_client.hpp"

namespace brood::producer {

class Cluster {
 public:
  /// `types` are the types of the study's tasks. Slots count if they offer the first. `version` is
  /// the one that the tasks need.
  Cluster(Routers router, std::vector<std::string> types, std::string version);
  /// Looks once more, as a short study may end before it has named a broken worker.
  void stop_watching();

  struct Load {
    bool reachable = false;
    int slots = 0;
    int busy = 0;
    int unattended = 0;         // Tasks that stay with workers which have fallen silent.
    std::string obstacle = {};  // Why none of the study's tasks runs, if waiting will not help.
  };
  Load load() const;
  /// As `GET /v1/cluster` has it.
  Json describe() const;

 private:
  /// The mean load over some polls.
  struct Span {
    double seconds = 0;  // Since the watch began.
    double slots = 0;
    double busy = 0;
    int polls = 0;
  };
  /// How many tasks a worker had finished, at each poll of the last minute.
  using Counts = std::deque<std::pair<Time, std::uint64_t>>;
  using Workers = std::vector<wire::WorkerStatus>;

  void watch(const std::stop_token& stop);
  /// The slots that can take the study's tasks of this type.
  int slots_for(const std::string& type) const;
  Load current_load() const;
  /// Empty unless the worker's version keeps it from the study's tasks.
  std::string version_mismatch(const wire::WorkerStatus& worker) const;
  void count_finished_tasks();
  void log_changes(const Workers& workers);
  void extend_timeline();

  Routers router_;
  std::vector<std::string> types_;
  std::string version_;
  Time start_ = Clock::now();
  mutable std::mutex mutex_;
  Load load_;
  std::string error_;
  std::vector<wire::QueueStatus> queues_;
  Workers workers_;
  // By the worker's id:
  std::map<std::string, Counts> finished_;
  std::map<std::string, std::vector<std::string>> set_aside_;  // The types that were logged.
  std::set<std::string> mismatched_;                           // Logged as of another version.
  std::vector<Span> timeline_;
  int polls_per_span_ = 2;
  std::jthread thread_;
};

}  // namespace brood::producer
