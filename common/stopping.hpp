// Waiting in ways that a stop request cuts short.
#pragma once

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <stop_token>

#include "common/time.hpp"

namespace brood {

/// False if `stop` was requested.
inline bool sleep_for(Seconds delay, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_until(lock, stop, after(Clock::now(), delay),
                                           [] { return false; });
  return !stop.stop_requested();
}

inline void wait_for_stop(const std::stop_token& stop) {
  while (sleep_for(std::chrono::hours(1), stop)) {
  }
}

/// Pauses between retries, each twice as long as the last, up to a limit.
class Backoff {
 public:
  explicit Backoff(Seconds longest) : longest_(longest) {}

  bool wait(const std::stop_token& stop) {
    const Seconds delay = next_;
    next_ = std::min(2 * next_, longest_);
    return sleep_for(delay, stop);
  }
  void reset() { next_ = shortest; }

 private:
  static constexpr Seconds shortest{0.02};
  Seconds longest_;
  Seconds next_ = shortest;
};

}  // namespace brood
