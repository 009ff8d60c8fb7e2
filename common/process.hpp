// A child process with pipes, which cannot outlive its owner, nor can any of its descendants.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <iosfwd>
#include <string>
#include <string_view>
#include <vector>

#include "common/files.hpp"
#include "common/time.hpp"

namespace brood {

using Command = std::vector<std::string>;

/// Splits at white space, minding quotes and backslashes as a shell does. Nothing is expanded.
Command split_command(std::string_view text);

/// Whether `program` is a file that can be run, as given or on the PATH.
bool can_run(const std::string& program);

inline fs::path this_program() { return fs::read_symlink("/proc/self/exe"); }

/// A program that is installed with brood's libraries. `symbol` is any function of one of those.
fs::path bundled_program(const std::string& name, const char* symbol);

class Process {
 public:
  explicit Process(const Command& command);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process() { end(); }

  // None of these descriptors blocks.
  const Descriptor& input() const { return input_; }
  const Descriptor& output() const { return output_; }
  const Descriptor& errors() const { return errors_; }

  void close_input() { input_ = Descriptor(); }
  /// A process that uses the terminal counts as exited, as the kernel has stopped it for good.
  bool has_exited() const;
  /// The memory that the process and its descendants have allocated and touched. Mapped files do
  /// not count, as the machine keeps one copy for all processes.
  std::uint64_t own_memory_bytes() const;

  /// Sends SIGTERM to the process's group.
  void terminate() const;
  /// Waits until the process and its descendants have closed their stderr, but no longer than
  /// `limit`. Discards what they print there.
  void await_end(Seconds limit) const;

  /// Kills the process and its descendants, and says how the process ended: "exited with status 3".
  std::string end();

 private:
  pid_t supervisor_ = 0;
  pid_t program_ = 0;
  Descriptor input_;
  Descriptor output_;
  Descriptor errors_;
  Descriptor lifeline_;
  Descriptor reports_;
};

/// Appends all that waits in one of a process's pipes.
void drain(const Descriptor& pipe, std::string& text);

/// Runs a command to its end. If it fails, throws with the end of its stderr, or else of its
/// stdout. With `log`, its stderr goes there instead, as it comes.
std::string output_of(const Command& command, std::ostream* log = nullptr);

}  // namespace brood
