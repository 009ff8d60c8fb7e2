// Watches a router's workers and queues, for the study loop and for the dashboard.
#pragma once

#include <deque>
#include <map>
#include <mutex>
#include <thread>

#include "common/json.hpp"
#include "common/router_client.hpp"

namespace brood::producer {

class Cluster {
 public:
  /// `types` are those of the study's tasks. Slots count if they offer the first.
  Cluster(Routers router, std::vector<std::string> types);
  /// Looks once more, as a short study may end before it has named a broken worker.
  void stop_watching();

  struct Load {
    bool reachable = false;
    int slots = 0;
    int busy = 0;
    std::string obstacle = {};  // Why none of the study's tasks runs, if time will not cure that.
  };
  Load load() const;
  /// Whether there are slots, and as many of them offer this type.
  bool all_slots_offer(const std::string& type) const;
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
  using Counts = std::deque<std::pair<Time, double>>;

  void watch(const std::stop_token& stop);
  void note_queues(Json queues);
  void note_workers(Json workers);
  void log_set_aside(const Json& workers);
  void extend_timeline();

  Routers router_;
  std::vector<std::string> types_;
  Time start_ = Clock::now();
  mutable std::mutex mutex_;
  Load load_;
  std::string error_;
  Json queues_ = Json::array();
  Json workers_ = Json::array();
  std::map<std::string, Counts> finished_;  // By worker, over the last minute.
  std::map<std::string, Json> set_aside_;   // By worker, the types that were logged.
  std::vector<Span> timeline_;
  int polls_per_span_ = 2;
  std::jthread thread_;
};

}  // namespace brood::producer
