#include "producer/study/study.hpp"

#include "tasks/contract/coevolution/pedigree.hpp"
#include "tasks/contract/interfaces/search.hpp"

namespace brood::producer {
namespace {

/// With nothing else to save, the running time is saved this often.
constexpr Seconds clock_save_period{2};

}  // namespace

Study::Study(OpenedStudy opened)
    : opened_(std::move(opened)),
      roles_(definition().make_roles()),
      search_(definition(), roles_),
      best_models_(folder(), roles_),
      weights_(folder().weights()),
      is_timed_(timing_of(*roles_.main().problem).has_value()),
      stores_every_genome_(!definition().problem_kind().has_large_genomes ||
                           search_.algorithm().looks_up_genomes()),
      writer_(folder(), definition()) {
  if (opened_.is_new) {
    search_.start(opened_.beginning);
  } else {
    resume();
  }
  tally_.stop = opened_.stop;
  tally_.is_exhausted = false;
  if (!opened_.given_trials.empty()) add_given_trials();
  last_id_at_start_ = tally_.last_id;
  commit();
  opened_.pending->keep();
}

void Study::resume() {
  StudyReader reader(folder());
  tally_ = reader.tally();
  for (Batch& batch : reader.open_batches()) batches_.emplace_back(std::move(batch)).stored = true;
  for (const OpenBatch& batch : batches_) {
    const std::string& start = batch.candidates.front().start;
    if (!start.empty()) require_intact(folder().weights() / start, start);
  }
  search_.resume(reader);
  best_models_.resume(reader);
}

Study::Status Study::status() const {
  const std::scoped_lock lock(mutex_);
  return current();
}

Study::Status Study::saved_status() const {
  const std::scoped_lock lock(mutex_);
  return before_unsaved_ ? *before_unsaved_ : current();
}

Study::Status Study::current() const {
  Status status{.tally = tally_,
                .paused = paused_,
                .has_nothing_to_do = batches_.empty() && starved_slots_ > 0,
                .is_closed = is_closed_};
  Tally& tally = status.tally;
  if (!paused_ && !is_closed_) tally.seconds += (running_time() - tally_time_).count();
  for (const OpenBatch& batch : batches_) {
    if (batch.in_flight || is_by_hand()) status.in_flight += std::ssize(batch.candidates);
  }
  const bool out_of_time = tally.seconds >= 60 * tally.stop.minutes.value_or(HUGE_VAL);
  const bool has_met_stop =
      tally.reached_target() || tally.evaluations_left() <= 0 || out_of_time || tally.is_exhausted;
  status.gave_up = !has_met_stop && !is_by_hand() && keeps_failing();
  status.finished = has_met_stop || status.gave_up;
  return status;
}

/// It goes by the order of asking, as failures tend to come back sooner than successes.
bool Study::keeps_failing() const {
  const IndividualId all_ended_up_to =
      batches_.empty() ? tally_.last_id : batches_.front().first_id - 1;
  if (last_id_at_success_)
    return all_ended_up_to - *last_id_at_success_ >= 20 * failures_to_give_up;
  return all_ended_up_to - last_id_at_start_ >= failures_to_give_up;
}

void Study::save() {
  const std::scoped_lock lock(mutex_);
  last_sample_.reset();
  commit();
}

void Study::close() {
  save();
  const std::scoped_lock lock(mutex_);
  is_closed_ = true;
}

void Study::set_paused(bool paused) {
  const std::scoped_lock lock(mutex_);
  advance_clock();
  paused_ = paused;
  commit();
}

void Study::send_trials(bool allowed) {
  const std::scoped_lock lock(mutex_);
  sends_trials_ = allowed;
}

void Study::change_stop(const Json& changes) {
  const std::scoped_lock lock(mutex_);
  StopConditions stop = tally_.stop;
  stop.update(changes);
  tally_.stop = stop;
  commit();
}

void Study::steer(const std::function<void(Algorithm&)>& change) {
  const std::scoped_lock lock(mutex_);
  change(search_.algorithm());
  commit();
}

void Study::advance_clock() {
  const Seconds now = running_time();
  if (!paused_ && !is_closed_) tally_.seconds += (now - tally_time_).count();
  tally_time_ = now;
}

void Study::begin_change() {
  if (!before_unsaved_) before_unsaved_ = current();
}

void Study::commit_if_due() {
  const Seconds age = since(last_commit_);
  const bool has_news_due = before_unsaved_ && !pacing_.may_delay_commit(age);
  const bool has_stale_clock = !paused_ && age > clock_save_period;
  if (!has_news_due && !has_stale_clock) return;
  commit();
  // Only here, as a commit from another thread may come while weights are being fetched.
  if (search_.trains_models()) remove_unneeded_weights();
}

void Study::commit() {
  const Time start = Clock::now();
  advance_clock();
  store_pools();
  // Samples grow further apart, so a chart of any study has a few thousand at most.
  const bool sample_is_due = !last_sample_ || tally_.seconds > *last_sample_ * 1.005 + 0.25;
  if (unsampled_ && sample_is_due) {
    writer_.sample(search_.algorithm().populations(), tally_.seconds);
    last_sample_ = tally_.seconds;
    unsampled_ = false;
  }
  for (OpenBatch& batch : batches_) {
    if (!batch.stored) writer_.open_batch(batch);
    batch.stored = true;
  }
  writer_.commit(tally_, search_.algorithm(), search_.save());
  last_commit_ = Clock::now();
  pacing_.note_commit(last_commit_ - start);
  before_unsaved_.reset();
  best_models_.remove_discarded();
}

void Study::store_pools() {
  const control::Pedigree* pedigree = search_.algorithm().pedigree();
  if (pedigree == nullptr || pedigree->blob().empty() || pedigree->start().pools == stored_pools_)
    return;
  fs::create_directories(folder().pools());
  write_file(folder().pools() / pedigree->start().pools, pedigree->blob());
  stored_pools_ = pedigree->start().pools;
}

void Study::remove_unneeded_weights() {
  std::set<std::string> needed = search_.needed_weights();
  for (const OpenBatch& batch : batches_) needed.insert(batch.candidates.front().start);
  weights_.keep_only(needed);
}

}  // namespace brood::producer
