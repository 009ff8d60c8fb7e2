// A user's simulator, as a child process.
#pragma once

#include <functional>

#include "common/process.hpp"
#include "tasks/control/controller/protocol.hpp"

namespace brood::controller {

/// All its functions throw an `Error` that says what the program did wrong, with the end of its
/// stderr. It is of no use after that.
class Simulator {
 public:
  /// Starts the program, and has it describe itself. `timeout` is for each answer.
  Simulator(const Command& command, Seconds timeout);
  Simulator(const Simulator&) = delete;
  Simulator& operator=(const Simulator&) = delete;
  ~Simulator();

  const Description& description() const { return description_; }
  void set_timeout(Seconds timeout) { timeout_ = timeout; }

  /// Drops the episodes that ran before.
  std::vector<EpisodeState> reset(std::span<const std::int64_t> seeds);
  void step(std::span<EpisodeState> episodes);

  /// `fault` goes on from "the simulator NAME".
  [[noreturn]] void fail(const std::string& fault);

 private:
  void ask(std::string_view what, std::string_view request,
           const std::function<void(std::string_view answer)>& read);
  /// Writes the request, and reads until `output_` has a whole line.
  void exchange(std::string_view what, std::string_view request);
  void collect_errors();

  std::string name_;
  Seconds timeout_;
  Process process_;
  Description description_;
  std::string output_;
  std::string errors_;  // The end of the program's stderr.
};

}  // namespace brood::controller
