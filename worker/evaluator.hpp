// A long-lived child process that answers one line of JSON with another, and the watch kept on it.
#pragma once

#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "common/process.hpp"
#include "common/wire.hpp"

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
    std::vector<std::string> blobs = {};  // That the evaluator left in its outbox.
    std::string printed = {};             // With a result, the end of its stderr.
    bool is_final = false;                // An error that running the task again would not cure.
  };

  explicit Evaluator(Command command) : command_(std::move(command)) {}

  /// Starts the process if need be. One that misbehaves is killed, and the answer is an error that
  /// says how. A request on `stop` kills it too, and the answer is then to hand the task back.
  Answer ask(std::string line, const Limits& limits, const std::stop_token& stop);

 private:
  void make_ready();
  /// Empty on a stop request. Throws what went wrong.
  std::optional<std::string> exchange(std::string_view line, const Limits& limits,
                                      const std::stop_token& stop);
  void enforce(const Limits& limits, Seconds elapsed) const;
  void collect_errors();
  Answer failure(std::string cause);

  Command command_;
  std::unique_ptr<Process> process_;
  std::string errors_;  // The end of its stderr.
};

}  // namespace brood::worker
