// When to start a study again whose write the disk did not take.
#pragma once

#include <algorithm>

#include "common/files.hpp"
#include "common/time.hpp"

namespace brood::producer {

/// The wait is over as soon as the disk has more room. A quota does not show in the disk's free
/// bytes, so with some room the wait also ends after a pause, which doubles with each attempt.
class DiskWait {
 public:
  DiskWait(fs::path folder, int attempts)
      : folder_(std::move(folder)),
        free_at_failure_(free_bytes()),
        next_attempt_(after(Clock::now(), Seconds(2 << std::min(attempts, 8)))) {}

  bool is_over() const {
    return free_bytes() > some_room + (Clock::now() < next_attempt_ ? free_at_failure_ : 0);
  }

 private:
  static constexpr std::uintmax_t some_room = 1 << 20;

  std::uintmax_t free_bytes() const {
    std::error_code error;
    const fs::space_info space = fs::space(folder_, error);
    return error ? 0 : space.available;
  }

  fs::path folder_;
  std::uintmax_t free_at_failure_;
  Time next_attempt_;
};

}  // namespace brood::producer
