// A whole producer: a study, its loop, its dashboard and its progress line.
#pragma once

#include "producer/api/dashboard.hpp"

namespace brood::producer {

/// The dashboard answers for as long as this lives.
class Producer {
 public:
  Producer(Study& study, Routers router, Dashboard& dashboard, std::string join_command);

  /// Runs the study until one of its stop conditions is met or `stop` is requested.
  void run(const std::stop_token& stop);
  /// What the study has found, for stdout.
  std::string report(bool as_json);
  /// Returns once the pages that are open have had that report.
  void show_report() { open_pages_.hand_over(std::move(report_)); }

 private:
  Study& study_;
  Routers router_;
  Cluster cluster_;
  OpenPages open_pages_;
  std::string report_;
  Api api_;
  std::jthread serving_;
};

/// Logs the notes on its data, and its folder.
void announce(const Study& study);

/// For a study that has ended. Throws if all of its evaluations failed, or it gave up.
void require_some_success(const Study& study);

}  // namespace brood::producer
