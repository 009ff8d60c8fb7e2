// The `brood producer` that runs one of a lab's studies, so that its crash harms no other. It says
// where it listens in one line of JSON, and in another that it has finished. It stops once its
// input closes.
#pragma once

#include "producer/lab/orders.hpp"

namespace brood::producer {

class StudyProcess {
 public:
  /// `command` ends with the flags that reach the router.
  StudyProcess(std::string name, Command command, const fs::path& folder, const Orders& orders);

  /// Takes what it has printed. Once it has exited, this says how.
  std::optional<std::string> poll();
  /// One that is still loading has nothing to save, and is killed.
  void stop();
  bool is_stopping() const { return is_stopping_; }

  /// Empty while it loads.
  std::string url() const { return said_.value("url", ""); }
  /// The `Orders::settings` with which it began.
  Json settings() const { return said_.value("settings", Json::object()); }
  bool has_finished() const { return said_.contains("finished"); }
  /// Empty unless it has printed an error.
  const std::string& error() const { return error_; }

 private:
  std::string name_;
  Process process_;
  bool is_stopping_ = false;
  std::string output_;  // These two have what is not yet a whole line.
  std::string log_;
  Json said_ = Json::object();
  std::string error_;
};

}  // namespace brood::producer
