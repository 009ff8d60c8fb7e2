#include "producer/study/progress.hpp"

namespace brood::producer {

Progress::Progress(Tally tally, bool is_by_hand)
    : tally_(std::move(tally)), is_by_hand_(is_by_hand) {}

Progress::Status Progress::status(const OpenBatches& batches, bool has_unsaved_work,
                                  bool has_closing_work) const {
  constexpr double most_overtime_seconds = 30;
  Status status{.tally = tally_, .paused = paused_, .has_slot = has_slot_, .is_closed = is_closed_};
  Tally& tally = status.tally;
  tally.seconds = seconds_at(running_time());
  for (const OpenBatch& batch : batches) {
    if (batch.in_flight || is_by_hand_) status.in_flight += std::ssize(batch.candidates);
  }
  const bool has_overtime =
      has_unsaved_work &&
      tally.seconds < 60 * tally.stop.minutes.value_or(0) + most_overtime_seconds;
  const bool has_met_stop = tally.reached_target() || tally.evaluations_left() <= 0 ||
                            tally.steps_left() <= 0 || (tally.is_out_of_time() && !has_overtime) ||
                            tally.is_exhausted;
  status.gave_up = !has_met_stop && !is_by_hand_ && keeps_failing(batches);
  status.is_closing = has_met_stop && has_closing_work;
  status.finished = (has_met_stop && !has_closing_work) || status.gave_up;
  return status;
}

Tally& Progress::tally() {
  const Seconds now = running_time();
  tally_.seconds = seconds_at(now);
  tally_time_ = now;
  return tally_;
}

void Progress::set_paused(bool paused) {
  tally();
  paused_ = paused;
}

void Progress::set_has_slot(bool has_slot) {
  tally();
  has_slot_ = has_slot || is_by_hand_;
}

void Progress::close() {
  tally();
  is_closed_ = true;
}

double Progress::seconds_at(Seconds now) const {
  return tally_.seconds + (paused_ || !has_slot_ || is_closed_ ? 0 : (now - tally_time_).count());
}

/// Goes by the order of asking, as failures tend to come back sooner than successes.
bool Progress::keeps_failing(const OpenBatches& batches) const {
  const IndividualId all_ended_up_to =
      batches.empty() ? tally_.last_id : batches.begin()->first_id - 1;
  const std::int64_t failures = all_ended_up_to - last_id_at_success_.value_or(last_id_at_start_);
  if (tally_.steps)
    return failures >= (last_id_at_success_ ? 6 : 1) * simulated_failures_to_give_up;
  return failures >= (last_id_at_success_ ? 20 : 1) * failures_to_give_up;
}

}  // namespace brood::producer
