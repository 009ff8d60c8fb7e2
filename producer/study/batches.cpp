// The part of a `Study` that sends batches out and takes them back.
#include <algorithm>

#include "common/crypto.hpp"
#include "common/log.hpp"
#include "producer/study/study.hpp"
#include "tasks/contract/coevolution/pedigree.hpp"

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

  // With brief tasks a slot would often wait for its next, unless that is queued already.
  const int spares = search_.algorithm().asks_ahead() && pacing_.has_brief_tasks()
                         ? std::min(slots, static_cast<int>(wire::max_batch) - slots)
                         : 0;

  std::ptrdiff_t free_slots = slots - std::ranges::count(batches_, true, &OpenBatch::in_flight);
  if (status.paused || status.finished || is_by_hand()) free_slots = -spares;
  std::int64_t budget = tally_.evaluations_left() - status.in_flight;
  std::vector<wire::TaskSpec> tasks;
  const auto has_room = [&] { return budget > 0 && free_slots + spares > 0; };
  const auto send = [&](OpenBatch& batch) {
    batch.in_flight = true;
    batch.sent = Clock::now();
    tasks.push_back(task_of(batch));
    budget -= std::ssize(batch.candidates);
    --free_slots;
  };

  for (OpenBatch& batch : batches_) {
    if (!batch.in_flight && has_room()) send(batch);
  }
  while (has_room() && add_batch(slots, status, budget)) send(batches_.back());
  starved_slots_ = has_room() ? std::max<std::ptrdiff_t>(free_slots, 0) : 0;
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
  KeepRule rule = best_models_.keep_rule(batch);
  rule.weights_above = search_.weights_above(batch.role());
  return rule;
}

wire::TaskSpec Study::task_of(const Batch& batch) const {
  const Roles::Entry& role = roles_.at(batch.role());
  const Algorithm& algorithm = search_.algorithm();
  if (!batch.candidates.front().is_assembled())
    return task_for(batch, opened_, role, keep_rule(batch));
  if (sends_trials_) return trials_task_for(batch, opened_, role, *algorithm.pedigree());
  Batch whole = batch;
  for (Candidate& candidate : whole.candidates)
    candidate.genome_text = to_text(algorithm.genome_of(candidate));
  return task_for(whole, opened_, role, keep_rule(batch));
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
  while (batch.candidates.size() < size && bytes < Pacing::batch_bytes) {
    Random random = random_for(definition(), tally_.last_id + 1, Draw::breeding);
    auto candidate = search_.ask(tally_.last_id + 1, remaining, random);
    if (!candidate) break;
    ++tally_.last_id;
    if (!candidate->genome.is_null()) candidate->genome_text = to_text(candidate->genome);
    bytes += candidate->genome_text.size();
    batch.candidates.push_back(std::move(*candidate));
  }
  if (batch.candidates.empty()) return false;
  if (const Candidate& first = batch.candidates.front(); first.is_assembled()) {
    const control::Pedigree& pedigree = *search_.algorithm().pedigree();
    store_pools();
    if (first.ticket == pedigree.first_ticket())
      writer_.note_pedigree(batch.first_id - (first.ticket - pedigree.start().first_ticket),
                            pedigree.text());
  }
  begin_change();
  batches_.push_back({std::move(batch)});
  return true;
}

void Study::finish_task(const std::string& key, const wire::TaskStatus& ended, const Fetch& fetch) {
  std::unique_lock lock(mutex_);
  const auto batch = find_batch(key);
  const Problem& problem = *roles_.at(batch->role()).problem;
  BatchResult result;
  const bool ran = ended.state != wire::State::cancelled;
  if (ran && awaits_timing(*batch, problem)) {
    if (auto failure = take_timing(batch->candidates.front(), ended, problem))
      result.outcomes.push_back(std::move(*failure));
  } else if (ended.state == wire::State::done &&
             ended.type == definition().problem_kind().trials_type) {
    result = result_of_trials(ended, batch->candidates.size());
  } else if (ran) {
    // Only this thread changes batches and standings, and a download may wait for the router.
    const KeepRule rule = keep_rule(*batch);
    lock.unlock();
    result = result_of(ended, batch->candidates.size(), problem);
    best_models_.fetch_models(*batch, result.outcomes, fetch);
    weights_.fetch(result.outcomes, rule, fetch);
    lock.lock();
  }
  for (Outcome& outcome : result.outcomes) {
    if (!outcome.fitness) add_details(outcome, ended);
  }
  if (result.seconds) pacing_.note_work(*result.seconds, result.outcomes.size());
  pacing_.note_round_trip(since(batch->sent), batch->doubled);
  settle(batch, std::move(result));
}

void Study::settle(Batches::iterator batch, BatchResult result) {
  std::vector<Outcome>& outcomes = result.outcomes;
  advance_clock();
  begin_change();
  if (batch->stored) writer_.close_batch(*batch);
  const auto count = std::clamp<std::int64_t>(tally_.evaluations_left(), 0, std::ssize(outcomes));
  if (count > 0 && !result.columns.empty()) writer_.add_columns(batch->first_id, result.columns);
  for (std::int64_t i = 0; i < count; ++i)
    tell(batch->first_id + i, std::move(batch->candidates[i]), std::move(outcomes[i]));
  if (count == std::ssize(batch->candidates)) {
    batches_.erase(batch);
    return;
  }
  // What is left was cancelled, only timed, or is over a budget that has shrunk. Its key is spent.
  batch->candidates.erase(batch->candidates.begin(), batch->candidates.begin() + count);
  *batch = OpenBatch{Batch{.key = new_task_key(),
                           .first_id = batch->first_id + count,
                           .candidates = std::move(batch->candidates)}};
}

void Study::tell(IndividualId id, Candidate candidate, Outcome outcome) {
  if (!outcome.genome_text.empty()) {
    candidate.genome_text = std::move(outcome.genome_text);
    candidate.genome =
        search_.algorithm().works_on_text() ? Genome() : Json::parse(candidate.genome_text);
  }
  if (candidate.origin != Tuner::earlier_origin) tally_.count(outcome);
  if (outcome.fitness) {
    last_id_at_success_ = tally_.last_id;
  } else if (tally_.failed <= failures_logged && candidate.origin != Tuner::earlier_origin &&
             !is_by_hand()) {
    log::warn("individual {} failed: {}", id, outcome.error);
  }

  const bool is_best = best_models_.add(id, candidate, outcome, writer_);
  if (outcome.fitness && is_best && candidate.role == roles_.main().name)
    tally_.best = {.id = id, .fitness = *outcome.fitness};
  if (is_best && candidate.is_assembled())
    candidate.genome_text = to_text(search_.algorithm().genome_of(candidate));
  if (!is_best && !stores_every_genome_) candidate.genome_text.clear();
  writer_.add(id, candidate, outcome, tally_);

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
