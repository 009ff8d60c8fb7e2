// What is left of a study's budget, and how many slots share it.
#pragma once

#include "producer/store/records.hpp"

namespace brood::producer {

struct Remaining {
  /// `evaluations` leaves out the candidates that are in flight.
  static Remaining of(const Tally& tally, std::int64_t evaluations, int slots) {
    Remaining remaining{.evaluations = evaluations,
                        .slots = slots,
                        .is_endless = !tally.stop.evaluations && !tally.stop.minutes};
    if (const auto all = tally.stop.evaluations)
      remaining.share_of_evaluations = static_cast<double>(evaluations) / static_cast<double>(*all);
    if (const auto minutes = tally.stop.minutes) {
      remaining.seconds = 60 * *minutes - tally.seconds;
      remaining.share_of_time = remaining.seconds / 60 / *minutes;
    }
    return remaining;
  }

  double seconds = HUGE_VAL;
  double share_of_time = 1;
  std::int64_t evaluations = INT64_MAX;
  double share_of_evaluations = 1;
  int slots = 1;
  /// Such a study is ended by hand, at a moment that nothing announces.
  bool is_endless = false;
};

}  // namespace brood::producer
