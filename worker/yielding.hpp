// How a worker leaves a desktop to its owner: by a low priority, and by giving its slots up.
#pragma once

#include <deque>
#include <optional>

#include "common/files.hpp"
#include "common/time.hpp"

namespace brood::worker {

/// When a worker gives its slots up.
struct YieldRules {
  double above_cores = 0;  // The load of other programs. 0 never yields to them.
  Seconds quiet_time{60};  // How long that load must be gone before the worker goes on.
  fs::path file = {};      // The worker also yields while this file exists.
};

/// Lowers the priority of this thread, and of the threads and processes that it starts later. The
/// kernel also kills these processes first when memory runs out.
void lower_priority(int niceness);

/// CPU time of the processes with normal priority, since boot. It leaves out a worker whose
/// priority is lowered.
Seconds cpu_time_of_others();

/// Tells from repeated readings of the CPU time whether the machine's owner needs the machine.
class Owner {
 public:
  /// Load is averaged over this long, so that starting a program costs no training.
  static constexpr Seconds window{3};

  explicit Owner(YieldRules rules) : rules_(std::move(rules)) {}

  bool needs_machine(Time now, Seconds cpu_time);

 private:
  YieldRules rules_;
  std::deque<std::pair<Time, Seconds>> readings_;
  std::optional<Time> last_busy_;
};

}  // namespace brood::worker
