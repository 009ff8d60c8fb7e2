// The part of a `Study` that takes trials from a person, and corrects them.
#include "producer/study/phase.hpp"
#include "producer/study/study.hpp"

namespace brood::producer {

void Study::add_given_trials() {
  for (GivenTrial& trial : search_.tuner().take(std::exchange(opened_.given_trials, {}))) {
    tell(++tally_.last_id,
         {.genome = trial.genome,
          .origin = std::string(Tuner::earlier_origin),
          .genome_text = to_text(trial.genome)},
         trial.outcome.value_or(Outcome{}));
  }
}

Study::Trial Study::ask_trial(const Json& parameters) {
  const std::scoped_lock lock(mutex_);
  const Status status = current();
  if (status.finished)
    throw Misuse("the study has ended, as {}; a larger budget extends it",
                 met_condition(status.tally));
  const std::int64_t budget = tally_.evaluations_left() - status.in_flight;
  if (!parameters.is_null() && budget > 0)
    search_.tuner().try_next(search_.tuner().problem().completed(parameters));
  if (budget > 0 && add_batch(1, status, budget)) {
    commit();
    return {batches_.back().first_id, batches_.back().candidates.front().genome};
  }
  if (batches_.empty()) throw Misuse("every point has been tried");
  throw Misuse("there is no next trial until those that are open are told, such as trial {}",
               batches_.front().first_id);
}

std::vector<Study::Trial> Study::open_trials() const {
  const std::scoped_lock lock(mutex_);
  std::vector<Trial> trials;
  for (const OpenBatch& batch : batches_)
    trials.push_back({batch.first_id, batch.candidates.front().genome});
  return trials;
}

Outcome Study::outcome_of(std::string_view result) const {
  const Json json = parse_json(result, "the result");
  Outcome outcome = roles_.main().problem->as<RunsProgram>()->outcome_of(to_text(json));
  // A slip of the finger is no fall.
  if (!outcome.fitness && outcome.metrics.empty()) throw Misuse("{}", outcome.error);
  return outcome;
}

void Study::tell_trial(IndividualId id, Outcome outcome, bool corrects) {
  const std::scoped_lock lock(mutex_);
  const auto batch = std::ranges::find(batches_, id, &Batch::first_id);
  if (batch != batches_.end()) {
    advance_clock();
    if (batch->stored) writer_.close_batch(*batch);
    tell(id, std::move(batch->candidates.front()), std::move(outcome));
    batches_.erase(batch);
  } else if (id < 1 || id > tally_.last_id) {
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
  if (reader.origin_of(id) != Tuner::earlier_origin) {
    tally_.count(reader.outcome(id).value_or(Outcome{}), -1);
    tally_.count(outcome);
  }
  writer_.correct(id, outcome);
  tally_.best = writer_.best();
  search_.observe(id, reader.genome(id).value_or(Genome()), outcome);
  commit();
  best_models_.resume(reader);
}

}  // namespace brood::producer
