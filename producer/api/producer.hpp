// A whole producer: a study, its loop, its dashboard and its progress line.
#pragma once

#include "producer/api/dashboard.hpp"
#include "producer/study/phase.hpp"

namespace brood::producer {

/// Gives the line that adds a worker for a study. It must not hold the token.
using JoinCommand = std::function<std::string(const Definition&)>;

/// `brood search`, `brood producer` and the studies of a lab all run as one of these. The dashboard
/// answers for as long as the producer lives.
class Producer {
 public:
  Producer(OpenedStudy opened, Routers router, Dashboard& dashboard,
           const JoinCommand& join_command, bool is_paused = false);

  const Study& study() const { return study_; }
  /// Logs the notes on the study's data, its folder, and the dashboard's address.
  void announce(const std::string& dashboard_url) const;
  /// Runs the study until one of its stop conditions is met or `stop` is requested. `watch`
  /// gets its phase several times a second.
  void run(const std::stop_token& stop, const std::function<void(const Phase&)>& watch = {});
  /// Prints what the study has found, waits until the open pages have had that too, and then calls
  /// `require_some_success`.
  void report(std::ostream& out, bool as_json);
  /// Throws if all evaluations failed, or the study gave up.
  void require_some_success() const;

 private:
  void await_trials(const std::stop_token& stop);

  Study study_;
  Routers router_;
  Cluster cluster_;
  OpenPages open_pages_;
  Api api_;
  std::jthread serving_;
};

}  // namespace brood::producer
