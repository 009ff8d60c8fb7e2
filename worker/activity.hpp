// When a worker's slots last had a task.
#pragma once

#include <atomic>

#include "common/time.hpp"

namespace brood::worker {

class Activity {
 public:
  /// Lives while a slot has a task.
  class Busy {
   public:
    explicit Busy(Activity& activity) : activity_(activity) { ++activity_.busy_slots_; }
    Busy(const Busy&) = delete;
    Busy& operator=(const Busy&) = delete;
    ~Busy() {
      activity_.last_busy_ = Clock::now();
      --activity_.busy_slots_;
    }

   private:
    Activity& activity_;
  };

  Seconds idle_time() const { return busy_slots_ > 0 ? Seconds(0) : since(last_busy_); }

 private:
  std::atomic<int> busy_slots_ = 0;
  std::atomic<Time> last_busy_ = Clock::now();
};

}  // namespace brood::worker
