// What makes a worker a good guest on somebody's desktop, or in a batch queue.
#pragma once

#include <atomic>
#include <deque>
#include <optional>

#include "common/files.hpp"
#include "common/time.hpp"

namespace brood::worker {

struct Manners {
  double yield_above_cores = 0;  // 0 never yields to other programs.
  Seconds yield_for{60};
  fs::path yield_file = {};
  double idle_limit_s = 0;  // 0 is none.
};

/// Of this thread and all that it starts from now on. They also go first when memory runs out.
void lower_priority(int niceness);

/// That which programs of normal priority have had since the machine started. So it leaves out
/// brood's, once that is lowered.
Seconds cpu_time_of_others();

/// Tells from repeated glances whether the machine is needed.
class Owner {
 public:
  /// Load is averaged over this long, so that starting a program costs no training.
  static constexpr Seconds window{3};

  explicit Owner(Manners manners) : manners_(std::move(manners)) {}

  bool needs_machine(Time now, Seconds cpu_time);

 private:
  Manners manners_;
  std::deque<std::pair<Time, Seconds>> glances_;
  std::optional<Time> last_busy_;
};

/// When a worker's slots last had a task.
class Activity {
 public:
  /// Lives while a slot has one.
  class Spell {
   public:
    explicit Spell(Activity& activity) : activity_(activity) { ++activity_.busy_; }
    Spell(const Spell&) = delete;
    Spell& operator=(const Spell&) = delete;
    ~Spell() {
      activity_.last_ = Clock::now();
      --activity_.busy_;
    }

   private:
    Activity& activity_;
  };

  Seconds idle_time() const { return busy_ > 0 ? Seconds(0) : since(last_); }

 private:
  std::atomic<int> busy_ = 0;
  std::atomic<Time> last_ = Clock::now();
};

}  // namespace brood::worker
