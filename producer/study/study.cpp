#include "producer/study/study.hpp"

#include "common/crypto.hpp"
#include "common/log.hpp"
#include "producer/study/formats/episodes.hpp"
#include "producer/study/formats/rounds.hpp"

namespace brood::producer {
namespace {

constexpr std::int64_t failures_logged = 3;

Tally first_tally(const OpenedStudy& opened, const Problem& problem) {
  Tally tally = opened.is_new ? Tally() : StudyReader(opened.folder()).tally();
  tally.stop = opened.stop;
  tally.minimises = minimises(problem);
  tally.is_exhausted = false;
  if (!tally.steps && problem.as<SimulatedProblem>() != nullptr)
    opened.definition.data_summary.at(survey_key).at("steps").get_to(tally.steps.emplace());
  return tally;
}

std::optional<Contest> contest_for(const Problem& problem, const Definition& definition,
                                   Search& search) {
  const auto* simulated = problem.as<SimulatedProblem>();
  if (simulated == nullptr) return std::nullopt;
  return Contest(*simulated, definition, search);
}

}  // namespace

Study::Study(OpenedStudy opened)
    : opened_(std::move(opened)),
      roles_(definition().make_roles()),
      writer_(folder(), definition()),
      search_(definition(), roles_, folder()),
      contest_(contest_for(problem(), definition(), search_)),
      format_(
          choose_format({definition(), roles_, folder(), writer_, contest_}, search_.algorithm())),
      best_models_(folder(), roles_),
      batches_(opened_.is_new ? std::vector<Batch>() : StudyReader(folder()).open_batches(),
               writer_),
      progress_(first_tally(opened_, problem()), is_by_hand()) {
  if (opened_.is_new) {
    search_.start(opened_.beginning);
  } else {
    StudyReader reader(folder());
    search_.resume(reader);
    best_models_.resume(reader);
    if (contest_) contest_->restore(reader.search_state().at("contest"));
  }
  Tally& tally = progress_.tally();
  for (auto& [candidate, outcome] : search_.take_trials(std::exchange(opened_.given_trials, {})))
    tell(++tally.last_id, std::move(candidate), std::move(outcome), tally);
  progress_.forgive_failures();
  commit();
  opened_.pending->keep();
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
  Status status = progress_.status(batches_, search_.trainings().has_unsaved_work(Clock::now()),
                                   contest_ && contest_->has_closing_work(progress_.last_tally()));
  status.has_nothing_to_do =
      batches_.empty() && search_.trainings().empty() && starved_slots_ > 0 && !status.is_closing;
  return status;
}

// From the search to a task.

std::vector<wire::TaskSpec> Study::next_tasks(int slots, int unattended) {
  const std::scoped_lock lock(mutex_);
  const Time now = Clock::now();
  Trainings& trainings = search_.trainings();
  Status status = current();
  std::int64_t budget = status.tally.evaluations_left() - status.in_flight;
  const auto remaining = [&] { return Remaining::of(status.tally, budget, slots); };
  if (trainings.advance(remaining(), now)) {
    begin_change();
    status = current();
  }
  const int wanted = tasks_wanted(slots);
  // With brief tasks a slot would often wait for its next task, unless that is queued already.
  const int spares = search_.algorithm_kind().asks_ahead && pacing_.has_brief_tasks()
                         ? std::min(wanted, static_cast<int>(wire::max_batch) - wanted)
                         : 0;
  const auto batches_out = std::ranges::count(batches_, true, &OpenBatch::in_flight);
  std::ptrdiff_t free_slots =
      wanted - trainings.busy_slots(now) - std::max<std::ptrdiff_t>(batches_out - unattended, 0);
  if (status.paused || status.finished || is_by_hand()) free_slots = -spares;

  std::vector<wire::TaskSpec> tasks;
  const auto has_room = [&] { return budget > 0 && free_slots + spares > 0; };
  const auto send = [&](OpenBatch& batch) {
    batch.in_flight = true;
    batch.sent = now;
    tasks.push_back(task_of(batch));
    budget -= std::ssize(batch.candidates);
    --free_slots;
  };
  for (OpenBatch& batch : batches_) {
    if (!batch.in_flight && has_room()) send(batch);
  }
  while (has_room()) {
    if (OpenBatch* batch = ask_batch(remaining())) {
      send(*batch);
    } else if (const auto round = trainings.ask_round(remaining(), now)) {
      tasks.push_back(completed(encode_round(*round, definition(), roles_), round->key));
      --free_slots;
    } else {
      break;
    }
  }
  if (auto test = status.is_closing && !status.paused ? ask_test() : std::nullopt)
    tasks.push_back(std::move(*test));

  starved_slots_ = has_room() ? std::max<std::ptrdiff_t>(free_slots, 0) : 0;
  progress_.tally().is_exhausted = search_.is_exhausted() && batches_.empty();
  commit_if_due();
  return tasks;
}

int Study::tasks_wanted(int slots) const {
  // A round that waited in a queue would be too late for its merge.
  if (!search_.trainings().empty()) return slots;
  // With many slots, some end during every turn of the loop. Spare tasks wait for those.
  return std::min<int>((slots + slots / 10) * format_->tasks_per_slot(), wire::max_batch);
}

std::vector<wire::TaskSpec> Study::overdue_tasks(Time now) {
  const std::scoped_lock lock(mutex_);
  std::vector<wire::TaskSpec> tasks;
  if (starved_slots_ == 0) return tasks;
  const auto idle_slots =
      starved_slots_ - std::ranges::count(batches_, true, &OpenBatch::was_sent_twice);
  for (OpenBatch& batch : batches_) {
    if (std::ssize(tasks) >= idle_slots) break;
    if (!batch.in_flight || batch.was_sent_twice || !pacing_.is_overdue(now - batch.sent)) continue;
    batch.was_sent_twice = true;
    tasks.push_back(task_of(batch));
  }
  return tasks;
}

/// Null if the search has no candidate yet.
OpenBatch* Study::ask_batch(const Remaining& remaining) {
  Tally& tally = progress_.tally();
  std::vector<Candidate> candidates =
      contest_ ? contest_->ask(tally, remaining) : ask_search(remaining);
  if (candidates.empty()) return nullptr;
  const IndividualId first_id = tally.last_id + 1;
  tally.last_id += std::ssize(candidates);
  begin_change();
  return &batches_.open(first_id, std::move(candidates));
}

std::vector<Candidate> Study::ask_search(const Remaining& remaining) {
  const Tally& tally = progress_.tally();
  const auto size = std::min<std::size_t>(
      search_.trains_models()
          ? 1
          : pacing_.batch_size(tasks_wanted(remaining.slots), search_.algorithm().breadth(),
                               tally.evaluations),
      remaining.evaluations);
  std::vector<Candidate> candidates;
  for (std::size_t bytes = 0; candidates.size() < size && bytes < Pacing::batch_bytes;) {
    auto candidate = search_.ask(tally.last_id + 1 + std::ssize(candidates), remaining);
    if (!candidate) break;
    bytes += candidates.emplace_back(std::move(*candidate)).genome.text().size();
  }
  return candidates;
}

/// A test is no batch, as it tells the search nothing. After a crash it is asked for again.
std::optional<wire::TaskSpec> Study::ask_test() {
  const Tally& tally = progress_.tally();
  auto entry = contest_ && test_key_.empty() ? contest_->test_due(tally) : std::nullopt;
  if (!entry) return std::nullopt;
  test_key_ = random_hex(12);
  tested_id_ = tally.best.value_or(Population::Member{}).id;
  return completed(encode_episodes({std::move(*entry)}, definition(), problem()), test_key_);
}

wire::TaskSpec Study::task_of(const Batch& batch) {
  return completed(format_->encode(batch, keep_rule(batch.role())), batch.key);
}

wire::TaskSpec Study::completed(wire::TaskSpec task, const std::string& key) const {
  task.key = key;
  task.needs.version = version_needed_by(problem());
  task.timeout = Seconds(60 * opened_.timeout_minutes);
  return task;
}

KeepRule Study::keep_rule(const std::string& role) const {
  KeepRule rule = best_models_.keep_rule(role);
  rule.weights_above = search_.weights_above(role);
  return rule;
}

// From a task's end to the store.

void Study::finish_task(const std::string& key, const wire::TaskStatus& ended, const Fetch& fetch) {
  if (is_round(key)) return finish_round(key, ended, fetch);
  if (finish_test(key, ended)) return;
  auto [first_id, result, keep] = decode(key, ended);
  // Without the lock, as a download may wait for the router.
  fetch_models(folder(), first_id, result.outcomes, keep, fetch);
  StartWeights(folder().weights()).fetch(result.outcomes, keep, fetch);
  settle(key, std::move(result));
}

bool Study::is_round(const std::string& key) const {
  const std::scoped_lock lock(mutex_);
  return search_.trainings().has_round(key);
}

void Study::finish_round(const std::string& key, const wire::TaskStatus& ended,
                         const Fetch& fetch) {
  if (ended.state == wire::State::cancelled) return repeat_task(key);
  auto [learned, blob] = decode_round(ended, StartWeights(folder().weights()), fetch);
  const std::scoped_lock lock(mutex_);
  if (blob) spent_blobs_.push_back(*blob);
  search_.trainings().end_round(key, std::move(learned), Clock::now());
}

bool Study::finish_test(const std::string& key, const wire::TaskStatus& ended) {
  const std::scoped_lock lock(mutex_);
  if (key != test_key_) return false;
  test_key_.clear();
  if (ended.state == wire::State::cancelled) return true;
  Tally& tally = progress_.tally();
  begin_change();
  if (ended.state == wire::State::done) note_program(program_behind(ended), tally);
  tally.test = {.id = tested_id_, .metrics = decode_test(ended)};
  return true;
}

Study::Arrival Study::decode(const std::string& key, const wire::TaskStatus& ended) {
  const std::scoped_lock lock(mutex_);
  OpenBatch& batch = batches_.with_key(key);
  BatchResult result = result_of(*format_, batch, ended);
  if (result.seconds) pacing_.note_work(*result.seconds, result.outcomes.size());
  pacing_.note_round_trip(since(batch.sent), batch.was_sent_twice);
  return {batch.first_id, std::move(result), keep_rule(batch.role())};
}

void Study::settle(const std::string& key, BatchResult result) {
  const std::scoped_lock lock(mutex_);
  OpenBatch& batch = batches_.with_key(key);
  Tally& tally = progress_.tally();
  begin_change();
  note_program(result.program, tally);
  // The budget may have shrunk since the batch went out.
  const auto count =
      std::clamp<std::int64_t>(tally.evaluations_left(), 0, std::ssize(result.outcomes));
  if (count > 0 && result.columns) writer_.add_columns(batch.first_id, *result.columns);
  for (std::int64_t i = 0; i < count; ++i) {
    tell(batch.first_id + i, std::move(batch.candidates[i]), std::move(result.outcomes[i]), tally,
         result.episodes.empty() ? Episodes() : result.episodes[i]);
  }
  batches_.close(batch, count);
}

void Study::note_program(const std::optional<std::string>& program, Tally& tally) const {
  if (!program) return;
  if (!opened_.accepts_programs) require_known_program(tally, *program);
  tally.programs.insert(*program);
}

void Study::tell(IndividualId id, Candidate candidate, Outcome outcome, Tally& tally,
                 const Episodes& episodes) {
  if (outcome.genome_text)
    candidate.genome = LazyGenome::from_text(std::move(*outcome.genome_text));
  if (candidate.is_trained) search_.trainings().tell_validation(id, candidate, outcome);
  const bool is_own = candidate.origin != Origin::earlier;
  if (is_own) tally.count(outcome);
  if (outcome.fitness) {
    progress_.note_success();
  } else if (is_own && tally.failed <= failures_logged && !is_by_hand()) {
    log::warn("individual {} failed: {}", id, outcome.error);
  }

  const bool is_best = contest_ ? contest_->tell(id, candidate, episodes)
                                : best_models_.add(id, candidate.role, outcome, writer_);
  if (contest_) {
    tally.steps = tally.steps.value_or(0) + episodes.steps;
    writer_.add_episodes(id, *tally.steps, episodes.recording);
    if (is_best) writer_.improve(id, candidate.role);
  }
  if (outcome.fitness && is_best && candidate.role == roles_.main().name)
    tally.best = {.id = id, .fitness = *outcome.fitness};
  writer_.add(id, candidate, outcome, tally, is_best || search_.needs_every_genome());
  search_.tell(id, std::move(candidate), outcome);
}

void Study::repeat_task(const std::string& key) {
  const std::scoped_lock lock(mutex_);
  if (key == test_key_) return test_key_.clear();
  if (search_.trainings().has_round(key))
    return search_.trainings().forget_round(key, Clock::now());
  batches_.with_key(key).in_flight = false;
}

Leftovers Study::take_leftovers() {
  const std::scoped_lock lock(mutex_);
  Leftovers leftovers = search_.trainings().take_leftovers();
  std::ranges::move(std::exchange(spent_blobs_, {}), std::back_inserter(leftovers.blobs));
  return leftovers;
}

void Study::set_has_slot(bool has_slot) {
  const std::scoped_lock lock(mutex_);
  progress_.set_has_slot(has_slot);
}

// Steering and commits.

void Study::save() {
  const std::scoped_lock lock(mutex_);
  writer_.sample_at_next_commit();
  commit();
}

void Study::close() {
  const std::scoped_lock lock(mutex_);
  progress_.close();
  writer_.sample_at_next_commit();
  commit();
}

void Study::set_paused(bool paused) {
  const std::scoped_lock lock(mutex_);
  progress_.set_paused(paused);
  commit();
}

void Study::change_stop(const Json& changes) {
  const std::scoped_lock lock(mutex_);
  StopConditions stop = progress_.tally().stop;
  stop.update(changes);
  require_fitting_target(stop, definition());
  progress_.tally().stop = stop;
  commit();
}

void Study::steer(const std::function<void(SteerableAlgorithm&)>& change) {
  const std::scoped_lock lock(mutex_);
  change(search_.steerable_algorithm());
  commit();
}

void Study::begin_change() {
  if (!before_unsaved_) before_unsaved_ = current();
}

void Study::commit_if_due() {
  const bool has_news_due = before_unsaved_ && !pacing_.may_delay_commit();
  if (!has_news_due && (progress_.is_paused() || !pacing_.has_stale_clock())) return;
  commit();
  if (!search_.trains_models()) return;
  // Only here, as a commit from another thread may come while weights are being fetched.
  std::set<std::string> needed = search_.needed_weights();
  for (const OpenBatch& batch : batches_) {
    const Candidate& candidate = batch.candidates.front();
    needed.insert({candidate.start.value_or(""), candidate.taught_data.value_or("")});
  }
  StartWeights(folder().weights()).keep_only(needed);
}

void Study::commit() {
  const Time start = Clock::now();
  format_->save();
  progress_.tally().leaders = search_.trainings().curves();
  batches_.store();
  const Algorithm& algorithm = search_.algorithm();
  Json search = search_.save();
  if (contest_) search["contest"] = contest_->save();
  writer_.commit(progress_.tally(), algorithm.populations(), algorithm.save(), search);
  pacing_.note_commit(start);
  before_unsaved_.reset();
  best_models_.remove_discarded();
}

}  // namespace brood::producer
