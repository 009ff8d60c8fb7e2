// The part of a study that a person drives. A trial by hand is a batch of one candidate that is
// never sent.
#include "producer/study/phase.hpp"
#include "producer/study/study.hpp"

namespace brood::producer {

Study::Trial Study::ask_trial(const Json& parameters) {
  const std::scoped_lock lock(mutex_);
  const Status status = current();
  if (status.finished)
    throw Misuse("the study has ended, as {}; a larger budget extends it",
                 met_condition(status.tally));
  const std::int64_t budget = status.tally.evaluations_left() - status.in_flight;
  if (!parameters.is_null() && budget > 0) search_.try_next(parameters);
  if (const OpenBatch* batch =
          budget > 0 ? ask_batch(Remaining::of(status.tally, budget, 1)) : nullptr) {
    commit();
    return {batch->first_id, batch->candidates.front().genome.tree()};
  }
  if (batches_.empty()) throw Misuse("every point has been tried");
  throw Misuse("there is no next trial until those that are open are told, such as trial {}",
               batches_.begin()->first_id);
}

std::vector<Study::Trial> Study::open_trials() const {
  const std::scoped_lock lock(mutex_);
  std::vector<Trial> trials;
  for (const OpenBatch& batch : batches_)
    trials.push_back({batch.first_id, batch.candidates.front().genome.tree()});
  return trials;
}

void Study::tell_trial(IndividualId id, Outcome outcome, bool corrects) {
  const std::scoped_lock lock(mutex_);
  Tally& tally = progress_.tally();
  const auto batch = std::ranges::find(batches_, id, &Batch::first_id);
  if (batch != batches_.end()) {
    tell(id, std::move(batch->candidates.front()), std::move(outcome), tally);
    batches_.close(*batch, 1);
  } else if (id < 1 || id > tally.last_id) {
    throw Misuse("there is no trial {}", id);
  } else if (corrects) {
    correct(id, outcome);
  } else {
    throw Misuse("trial {} has a result already, which only a correction replaces", id);
  }
  commit();
}

void Study::correct(IndividualId id, const Outcome& outcome) {
  StudyReader reader(folder());
  Tally& tally = progress_.tally();
  if (reader.origin_of(id) != Origin::earlier) {
    tally.count(reader.outcome(id).value_or(Outcome{}), -1);
    tally.count(outcome);
  }
  writer_.correct(id, outcome);
  tally.best = writer_.best();
  search_.observe(id, reader.genome(id).value_or(Genome()), outcome);
  commit();
  best_models_.resume(reader);
}

}  // namespace brood::producer
