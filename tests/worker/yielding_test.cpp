#include "worker/yielding.hpp"

#include <gtest/gtest.h>

namespace brood::worker {
namespace {

TEST(Owner, NeedsTheMachineFromALastingLoadUntilItHasBeenQuiet) {
  Owner owner({.above_cores = 0.5, .quiet_time = Seconds(10)});
  Time now;
  Seconds cpu_time{1000};
  const auto needs_after = [&](int seconds, double cores) {
    bool needs = false;
    for (int reading = 0; reading < 4 * seconds; ++reading)
      needs = owner.needs_machine(now = after(now, Seconds(0.25)), cpu_time += Seconds(cores / 4));
    return needs;
  };
  EXPECT_FALSE(needs_after(60, 0.1));
  EXPECT_FALSE(needs_after(1, 1));
  EXPECT_TRUE(needs_after(2, 1));
  EXPECT_TRUE(needs_after(10, 0.1));
  EXPECT_FALSE(needs_after(3, 0.1));
}

}  // namespace
}  // namespace brood::worker
