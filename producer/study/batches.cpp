// The part of a `Study` that sends batches out and takes them back.
#include <algorithm>

#include "common/crypto.hpp"
#include "common/log.hpp"
#include "producer/study/study.hpp"

namespace brood::producer {
namespace {

constexpr std::int64_t failures_logged = 3;

std::string new_task_key() { return random_hex(12); }

Remaining remaining_of(const Tally& tally, std::int64_t evaluations, int slots) {
  Remaining remaining{.evaluations = evaluations, .slots = slots};
  if (const auto all = tally.stop.evaluations)
    remaining.share_of_evaluations = static_cast<double>(evaluations) / static_cast<double>(*all);
  if (const auto minutes = tally.stop.minutes) {
    remaining.seconds = 60 * *minutes - tally.seconds;
    remaining.share_of_time = remaining.seconds / 60 / *minutes;
  }
  return remaining;
}

}  // namespace

std::vector<wire::TaskSpec> Study::next_tasks(int slots) {
  const std::scoped_lock lock(mutex_);
  const Status status = current();
  // While one candidate is being timed elsewhere, its slot needs another to train.
  if (is_timed_) slots *= 2;
  slots = std::min<int>(slots, wire::max_batch);

  std::ptrdiff_t free_slots = slots - std::ranges::count(batches_, true, &OpenBatch::in_flight);
  if (status.paused || status.finished || is_by_hand()) free_slots = 0;
  std::int64_t budget = tally_.evaluations_left() - status.in_flight;
  std::vector<wire::TaskSpec> tasks;
  const auto has_room = [&] { return budget > 0 && free_slots > 0; };
  const auto send = [&](OpenBatch& batch) {
    batch.in_flight = true;
    batch.sent = Clock::now();
    tasks.push_back(task_of(batch));
    budget -= std::ssize(batch.entries);
    --free_slots;
  };

  for (OpenBatch& batch : batches_) {
    if (!batch.in_flight && has_room()) send(batch);
  }
  while (has_room() && add_batch(slots, status, budget)) send(batches_.back());
  starved_slots_ = has_room() ? free_slots : 0;
  tally_.is_exhausted = search_.is_exhausted() && batches_.empty();
  commit_if_due();
  return tasks;
}

std::vector<wire::TaskSpec> Study::overdue_tasks(Time now) {
  const std::scoped_lock lock(mutex_);
  std::vector<wire::TaskSpec> tasks;
  if (starved_slots_ == 0) return tasks;
  const auto idle_slots = starved_slots_ - std::ranges::count(batches_, true, &OpenBatch::doubled);
  for (OpenBatch& batch : batches_) {
    if (std::ssize(tasks) >= idle_slots) break;
    if (!batch.in_flight || batch.doubled || !pacing_.is_overdue(now - batch.sent)) continue;
    batch.doubled = true;
    tasks.push_back(task_of(batch));
  }
  return tasks;
}

KeepRule Study::keep_rule(const Batch& batch) const {
  KeepRule rule = standings_.keep_rule(batch);
  rule.weights_above = search_.weights_above(batch.role());
  return rule;
}

wire::TaskSpec Study::task_of(const Batch& batch) const {
  return task_for(batch, opened_, roles_.at(batch.role()), keep_rule(batch));
}

/// False if the search has no candidate yet.
bool Study::add_batch(int slots, const Status& status, std::int64_t budget) {
  std::size_t size = 1;
  if (!search_.trains_models())
    size = pacing_.batch_size(slots, search_.algorithm().breadth(), tally_.evaluations);
  size = std::min<std::size_t>(size, budget);

  const Remaining remaining = remaining_of(status.tally, budget, slots);
  Batch batch{.key = new_task_key(), .first_id = tally_.last_id + 1};
  std::size_t bytes = 0;
  while (batch.entries.size() < size && bytes < Pacing::batch_bytes) {
    Random random = random_for(definition(), tally_.last_id + 1, Draw::breeding);
    auto candidate = search_.ask(tally_.last_id + 1, remaining, random);
    if (!candidate) break;
    ++tally_.last_id;
    std::string text = to_text(candidate->genome);
    bytes += text.size();
    batch.entries.push_back({.candidate = std::move(*candidate), .genome_text = std::move(text)});
  }
  if (batch.entries.empty()) return false;
  batches_.push_back({std::move(batch)});
  unsaved_ = true;
  return true;
}

void Study::finish_task(const std::string& key, const wire::TaskStatus& ended, const Fetch& fetch) {
  std::unique_lock lock(mutex_);
  const auto batch = find_batch(key);
  const Problem& problem = *roles_.at(batch->role()).problem;
  BatchResult result;
  const bool ran = ended.state != wire::State::cancelled;
  if (ran && awaits_timing(*batch, problem)) {
    if (auto failure = take_timing(batch->entries.front(), ended, problem))
      result.outcomes.push_back(std::move(*failure));
  } else if (ran) {
    // Only this thread changes batches and standings, and a download may wait for the router.
    const KeepRule rule = keep_rule(*batch);
    lock.unlock();
    result = result_of(ended, batch->entries.size(), problem);
    standings_.fetch_models(*batch, result.outcomes, fetch);
    weights_.fetch(result.outcomes, rule, fetch);
    lock.lock();
  }
  for (Outcome& outcome : result.outcomes) {
    if (!outcome.fitness) add_details(outcome, ended);
  }
  if (result.seconds) pacing_.note_work(*result.seconds, result.outcomes.size());
  pacing_.note_round_trip(since(batch->sent), batch->doubled);
  settle(batch, std::move(result.outcomes));
}

void Study::settle(Batches::iterator batch, std::vector<Outcome> outcomes) {
  advance_clock();
  unsaved_ = true;
  if (batch->stored) history_.close_batch(*batch);
  const auto count = std::clamp<std::int64_t>(tally_.evaluations_left(), 0, std::ssize(outcomes));
  for (std::int64_t i = 0; i < count; ++i)
    tell(batch->first_id + i, batch->entries[i], std::move(outcomes[i]));
  if (count == std::ssize(batch->entries)) {
    batches_.erase(batch);
    return;
  }
  // What is left was cancelled, only timed, or is over a budget that has shrunk. Its key is spent.
  batch->entries.erase(batch->entries.begin(), batch->entries.begin() + count);
  *batch = OpenBatch{Batch{.key = new_task_key(),
                           .first_id = batch->first_id + count,
                           .entries = std::move(batch->entries)}};
}

void Study::tell(IndividualId id, Batch::Entry& entry, Outcome outcome) {
  Candidate& candidate = entry.candidate;
  if (!outcome.genome.is_null()) {
    candidate.genome = std::move(outcome.genome);
    entry.genome_text = to_text(candidate.genome);
  }
  if (candidate.origin != Tuner::earlier_origin) tally_.count(outcome);
  if (outcome.fitness) {
    last_id_at_success_ = tally_.last_id;
  } else if (tally_.failed <= failures_logged && candidate.origin != Tuner::earlier_origin &&
             !is_by_hand()) {
    log::warn("individual {} failed: {}", id, outcome.error);
  }

  const bool is_best = standings_.add(id, candidate, outcome, history_);
  if (outcome.fitness && is_best && candidate.role == roles_.main().name)
    tally_.best = {.id = id, .fitness = *outcome.fitness};
  if (!is_best && !stores_every_genome_) entry.genome_text = "null";
  history_.add(id, entry, outcome, tally_);

  Random random = random_for(definition(), id, Draw::selection);
  search_.tell(id, std::move(candidate), outcome, random);
  unsampled_ = true;
}

void Study::repeat_task(const std::string& key) {
  const std::scoped_lock lock(mutex_);
  find_batch(key)->in_flight = false;
}

Study::Batches::iterator Study::find_batch(const std::string& key) {
  return std::ranges::find(batches_, key, &Batch::key);
}

}  // namespace brood::producer
