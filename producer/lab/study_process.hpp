// The `brood producer` that runs one of a lab's studies, so that its crash harms no other study.
// served_study.hpp is that process's own side.
#pragma once

#include "producer/lab/served_study.hpp"

namespace brood::producer {

class StudyProcess {
 public:
  /// `command` ends with the flags that reach the router.
  StudyProcess(std::string name, Command command, const fs::path& folder, const StudyEntry& entry);

  /// Takes what the process has printed. Once the process has exited, this says how.
  std::optional<std::string> poll();
  /// Asks the process to save the study and exit.
  void stop();
  bool is_stopping() const { return is_stopping_; }

  const ServedStatus& status() const { return status_; }
  /// Empty unless the process has printed an error.
  const std::string& error() const { return error_; }

 private:
  std::string name_;
  Process process_;
  bool is_stopping_ = false;
  std::string output_;  // These two have what is not yet a whole line.
  std::string log_;
  ServedStatus status_;
  std::string error_;
};

}  // namespace brood::producer
