// A long-lived child process that answers one line of JSON with another, within limits.
#pragma once

#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "common/wire.hpp"
#include "worker/program.hpp"

namespace brood::worker {

class Evaluator {
 public:
  struct Limits {
    std::optional<Seconds> timeout;
    int memory_mb = 0;  // 0 is no limit.
    std::chrono::milliseconds check_period;
  };

  struct Answer {
    wire::Report::Kind kind = wire::Report::Kind::hand_back;
    std::string text = {};
    std::vector<std::string> blobs = {};  // The hashes of the files in the outbox.
    std::vector<std::string> spent = {};  // Blobs of the task that no later task will need.
    std::string printed = {};             // With a result, the end of its stderr.
    bool is_final = false;                // An error that running the task again would not cure.
  };

  explicit Evaluator(Program program) : program_(std::move(program)) {}
  Evaluator(const Evaluator&) = delete;
  Evaluator& operator=(const Evaluator&) = delete;
  ~Evaluator() { end_process(); }

  /// Starts the process if need be. A process that misbehaves is ended, and the answer is an error
  /// that says how. A request on `stop` also ends the process, and the task is then handed back.
  Answer ask(std::string line, const Limits& limits, const std::stop_token& stop);

 private:
  void make_ready();
  void end_process();
  /// Ends a process that printed `output` after the answer to its last task.
  void replace_for_stray(const std::string& output);
  /// Empty on a stop request, and if the process had to be replaced. Throws what went wrong.
  std::optional<std::string> exchange(std::string_view line, const Limits& limits,
                                      const std::stop_token& stop);
  /// Throws if the process prints anything more within `time`.
  void expect_silence(Seconds time, const std::stop_token& stop);
  void enforce(const Limits& limits, Seconds elapsed) const;
  void collect_errors();
  Answer failure(std::string cause);

  Program program_;
  std::unique_ptr<Process> process_;
  std::string errors_;    // The end of the process's stderr.
  bool is_idle_ = false;  // The process has answered its last task.
  Time last_answer_ = {};
  /// How long to listen for a second answer before the next answer is believed. Unknown until the
  /// first task, and 0 once the program has kept silent.
  std::optional<Seconds> listening_time_;
};

}  // namespace brood::worker
