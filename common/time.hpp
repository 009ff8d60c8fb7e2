// The clocks and durations that all of brood shares.
#pragma once

#include <chrono>

namespace brood {

using Clock = std::chrono::steady_clock;
using Time = Clock::time_point;
using Seconds = std::chrono::duration<double>;

inline Time after(Time start, Seconds delay) {
  return start + std::chrono::duration_cast<Clock::duration>(delay);
}

inline Seconds since(Time start) { return Clock::now() - start; }

}  // namespace brood
