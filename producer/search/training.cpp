#include "producer/search/training.hpp"

#include "common/crypto.hpp"
#include "nn/model_file.hpp"

namespace brood::producer {
namespace {

/// A shorter round would mostly be overhead.
constexpr double shortest_round_seconds = 0.25;
/// A validation comes when the samples have grown by this share. So validations take an ever
/// smaller share of the time, and a study that is stopped has a model of most of its samples.
double growth_between_validations(const Remaining& remaining) {
  return remaining.is_endless ? 0.05 : 0.25;
}

/// Cheaper models for the Pareto front are cut from a leader when so much of its narrowing is done.
constexpr double progress_for_cheaper_models = 0.75;
/// Of the slots' time in the narrowing, for each of them.
constexpr double share_for_a_cheaper_model = 0.025;

double real(std::int64_t count) { return static_cast<double>(count); }

}  // namespace

Training::Training(State state, const ConvolutionalProblem& problem, StartWeights files,
                   nn::SharedWeights weights)
    : state_(std::move(state)),
      problem_(&problem),
      files_(std::move(files)),
      weights_(std::move(weights)) {}

Training::Training(Contender first, const ConvolutionalProblem& problem, StartWeights files,
                   std::uint64_t seed)
    : problem_(&problem),
      files_(std::move(files)),
      weights_(nn::unpack(files_.read(first.model)).parameters) {
  const Genome& genome = first.candidate.genome.tree();
  state_.genome = state_.own_genome = problem.prolong(genome, 1).value_or(genome);
  state_.model = first.model;
  state_.seed = seed;
  state_.curve = {
      .role = first.candidate.role, .points = {first.point}, .samples = first.point.samples};
  state_.validated_samples = first.point.samples;
  state_.validation_seconds = first.seconds / 8;
  state_.first = std::move(first);
  store_weights();
}

Training Training::restore(const Json& state, const Roles& roles, const StartWeights& files) {
  const auto own = state.get<State>();
  files.read(own.model);
  if (const auto data = own.teacher.data()) files.read(*data);
  Training training(own, *roles.at(own.curve.role).problem->as<ConvolutionalProblem>(), files,
                    nn::SharedWeights::unpack(files.read(own.shared_weights)));
  training.store_weights();
  return training;
}

void Training::store_weights() {
  state_.shared_weights = files_.write(weights_.pack());
  state_.checkpoint = files_.write(weights_.checkpoint().pack());
}

bool Training::has_unsaved_work() const {
  return state_.is_validating || curve().samples > state_.validated_samples;
}

void Training::expect_last_validation(bool is_last) {
  if (!is_last) state_.closing_from = state_.closing_to = 0;
  if (!is_last || state_.closing_to > 0) return;
  state_.closing_from = curve().samples;
  state_.closing_to = curve().samples + std::max(first().own_samples, curve().samples / 3);
}

double Training::seconds_for_rounds(const Remaining& remaining) const {
  return remaining.seconds - state_.validation_seconds - shortest_round_seconds;
}

bool Training::is_at_end(const Remaining& remaining) const {
  return seconds_for_rounds(remaining) < shortest_round_seconds ||
         (state_.closing_to > 0 && curve().samples >= state_.closing_to);
}

/// Rounds grow with the training and with its replicas, as each merge leaves the slots idle for a
/// moment. A short budget has short rounds, so that the schedule still has steps enough.
Seconds Training::round_length(const Remaining& remaining) const {
  const int replicas = std::min(remaining.slots, Replicas::most);
  double seconds = std::clamp(std::max(real(state_.rounds) / 40, replicas / 8.0), 2.0, 8.0);
  if (remaining.share_of_time > 0)
    seconds = std::min(seconds, remaining.seconds / remaining.share_of_time / 20);
  return Seconds(
      std::min(std::max(seconds, shortest_round_seconds), seconds_for_rounds(remaining)));
}

double Training::rate_after(double seconds, double samples, const Remaining& remaining) const {
  double rate = 1;
  if (std::isfinite(remaining.seconds)) {
    const double left = seconds_for_rounds(remaining) - seconds;
    rate = left > 0 ? nn::rate_with_left(remaining.share_of_time * left / remaining.seconds) : 0;
  }
  if (state_.closing_to == 0) return rate;
  const double to_come = real(state_.closing_to - curve().samples) - samples;
  return std::clamp(to_come / real(state_.closing_to - state_.closing_from), 0.0, rate);
}

/// Of all replicas together, if they are as fast as the slot of the first training.
double Training::samples_per_second(const Remaining& remaining) const {
  return std::min(remaining.slots, Replicas::most) * real(first().own_samples) /
         std::max(first().seconds, 0.01);
}

double Training::expected_length(const Remaining& remaining) const {
  const double samples = real(curve().samples);
  if (state_.closing_to > 0) return real(state_.closing_to);
  if (!std::isfinite(remaining.seconds)) return 2 * samples;
  return samples + samples_per_second(remaining) * remaining.seconds;
}

std::optional<Round> Training::ask_round(const Remaining& remaining, Time now) {
  // Tasks that are never run must not pile up.
  if (is_at_end(remaining) || std::cmp_greater(replicas_.tasks_out(), 2 * remaining.slots))
    return std::nullopt;
  // A lone slot without a deadline counts samples, so that the whole study repeats exactly.
  const bool counts_samples = remaining.slots == 1 && !std::isfinite(remaining.seconds);
  const std::int64_t samples = std::max<std::int64_t>(1, first().own_samples / 4);
  const auto time = replicas_.time_for_another(
      counts_samples ? Seconds(5 + 2 * real(samples) / samples_per_second(remaining))
                     : round_length(remaining),
      now);
  if (!time) return std::nullopt;

  Round round{
      .key = random_hex(12),
      .role = curve().role,
      .genome = state_.genome,
      .checkpoint = state_.checkpoint,
      .plan = {.first_rate = rate_after(0, 0, remaining), .length = expected_length(remaining)},
      .taught_data = state_.teacher.data()};
  if (counts_samples) {
    round.plan.samples = samples;
    round.plan.last_rate = rate_after(0, real(samples), remaining);
  } else {
    round.plan.seconds = time->count();
    const double of_all = samples_per_second(remaining) * time->count();
    round.plan.last_rate = rate_after(time->count(), of_all, remaining);
  }
  const int place = replicas_.add(round.key, round.checkpoint, *time, now);
  round.plan.seed = Random(state_.seed, 1000 * state_.rounds + place).next() >> 32;
  return round;
}

void Training::end_round(const std::string& key, std::optional<Learned> learned, Time now) {
  if (learned && !weights_.fits(learned->change)) learned.reset();
  if (replicas_.wants(key)) state_.failures = learned ? 0 : state_.failures + 1;
  replicas_.end(key, std::move(learned), now);
}

std::int64_t Training::merge(const Remaining& remaining, Time now) {
  std::vector<nn::Checkpoint> changes;
  std::int64_t samples = 0;
  for (Learned& learned : replicas_.close_round(now)) {
    changes.push_back(std::move(learned.change));
    samples += learned.samples;
    state_.summed_loss += learned.loss * real(learned.samples);
    state_.curve.samples_by_worker[learned.worker] += learned.samples;
  }
  if (changes.empty()) return 0;
  state_.curve.samples += samples;
  ++state_.rounds;
  weights_.merge(changes, rate_after(0, 0, remaining));
  store_weights();
  return samples;
}

nn::Model Training::model_so_far() const {
  nn::Model model = nn::unpack(files_.read(state_.model));
  model.parameters = weights_.average();
  model.description["samples"] = curve().samples;
  return model;
}

double Training::planned_widening(const Remaining& remaining) const {
  if (is_at_end(remaining) || state_.closing_to > 0) return 1;
  const Narrowing& narrowing = state_.narrowing;
  return std::min(curve().widening,
                  narrowing.widening_at(narrowing.progress(curve().samples, remaining)));
}

bool Training::change_widths(const Remaining& remaining) {
  if (curve().widening > 1) {
    const double planned = planned_widening(remaining);
    const bool awaits_validation = !state_.has_validated_widest && planned > 1;
    if (planned == curve().widening || awaits_validation) return false;
    set_widening(planned);
    if (planned == 1) {
      state_.narrowed_samples = curve().samples;
      state_.due_children = {0.25, 0.5};
    }
    return true;
  }
  if (state_.closing_to > 0 || !state_.narrowing.is_over(curve().samples, remaining)) return false;
  // Before it widens again, the network is validated as it is, and other candidates may displace
  // it.
  if (is_narrowing()) {
    state_.is_narrowing =
        state_.is_validating || state_.validated_samples <= state_.narrowed_samples;
    return false;
  }
  const auto plan = Narrowing::plan(*problem_, first(), curve().samples, remaining);
  if (!plan) return false;
  state_.narrowing = *plan;
  state_.is_narrowing = true;
  state_.has_validated_widest = false;
  state_.due_children.clear();
  set_widening(plan->widest);
  return true;
}

void Training::set_widening(double widening) {
  state_.curve.widening = widening;
  state_.genome = widening > 1 ? problem_->widen(state_.own_genome, widening) : state_.own_genome;
  Random random(state_.seed, state_.rounds);
  const nn::Model model = problem_->inherit(state_.genome, model_so_far(), random);
  state_.model = files_.write(nn::pack(model));
  weights_ = nn::SharedWeights(model.parameters);
  store_weights();
  replicas_.give_up();
}

std::optional<Candidate> Training::ask_child(const Remaining& remaining) {
  const Narrowing& narrowing = state_.narrowing;
  if (state_.due_children.empty() ||
      (curve().widening == 1 &&
       narrowing.progress(curve().samples, remaining) < progress_for_cheaper_models))
    return std::nullopt;
  const double share = state_.due_children.back();
  state_.due_children.pop_back();
  const auto genome =
      share < 1 ? problem_->shrink(state_.own_genome, share) : std::optional(state_.own_genome);
  // As a multiple of the leader's first training.
  const double length =
      std::min({share_for_a_cheaper_model * narrowing.length / real(first().own_samples), 4.0,
                remaining.seconds / 2 / std::max(first().seconds, 0.01)});
  if (!genome || length < 0.125) return std::nullopt;
  return Candidate{.genome = problem_->prolong(*genome, length).value_or(*genome),
                   .origin = Origin::narrowed,
                   .population = first().candidate.population,
                   .parents = {curve().points.back().id},
                   .role = curve().role,
                   .start = files_.write(nn::pack(model_so_far())),
                   .taught_data = state_.teacher.data()};
}

bool Training::is_validation_due(const Remaining& remaining, Time now) const {
  const std::int64_t added = curve().samples - state_.validated_samples;
  // A validation that is overdue may be on a lost worker, and holds up no other.
  if (state_.is_validating ? now <= validation_overdue_ : added == 0) return false;
  // A wide network is dear to validate, and the steps on its way down are of no use to anyone.
  if (curve().widening > 1) {
    return !state_.has_validated_widest && planned_widening(remaining) > 1 &&
           (planned_widening(remaining) < curve().widening || added >= state_.validated_samples);
  }
  if (is_at_end(remaining)) return replicas_.busy(now) == 0;
  // A network that has just been cut needs some rounds to recover.
  if (real(curve().samples) < 1.1 * real(state_.narrowed_samples)) return false;
  const double usual =
      std::clamp(growth_between_validations(remaining) * real(state_.validated_samples),
                 real(first().own_samples), 100 * real(first().own_samples));
  // Near the end of the time, a validation would only hold the last one up.
  return state_.closing_to == 0 && real(added) >= usual &&
         seconds_for_rounds(remaining) > 3 * state_.validation_seconds;
}

std::optional<Candidate> Training::ask_validation(const Remaining& remaining, Time now) {
  if (!is_validation_due(remaining, now)) return std::nullopt;
  const std::int64_t added = curve().samples - state_.validated_samples;
  const double factor = real(curve().samples) / real(first().own_samples);
  Candidate validation = first().candidate;
  validation.genome = problem_->prolong(state_.genome, factor).value_or(state_.genome);
  validation.origin = Origin::longer;
  validation.parents = {curve().points.back().id};
  validation.start = files_.write(nn::pack(model_so_far()));
  if (curve().widening > 1) {
    validation.latency_ms.reset();
    state_.has_validated_widest = planned_widening(remaining) < curve().widening;
    // A long study that is stopped meanwhile should still leave a good model within the limit.
    if (remaining.seconds > 30 * first().seconds) state_.due_children = {1};
  }
  validation.is_trained = true;
  validation.ticket = curve().samples;
  validation.taught_data = state_.teacher.data();
  validation.teaches =
      problem_->needs_teacher() && state_.closing_to == 0 &&
      state_.teacher.is_due(curve().samples, curve().widening,
                            curve().widening > 1 && state_.has_validated_widest, remaining);
  if (validation.teaches) state_.teacher.note_asked(curve().samples, curve().widening);
  validation_overdue_ =
      after(now, Seconds(3 * state_.validation_seconds + (validation.teaches ? 60 : 3)));
  state_.is_validating = true;
  state_.validated_samples = curve().samples;
  if (added > 0) state_.validated_loss = std::exchange(state_.summed_loss, 0) / real(added);
  return validation;
}

bool Training::has_asked_for(const Candidate& validation) const {
  return std::ranges::count(curve().points, validation.parents.at(0), &LearningCurve::Point::id) >
         0;
}

void Training::tell_validation(IndividualId id, const Candidate& validation, Outcome& outcome) {
  state_.teacher.tell(outcome);
  if (!state_.is_validating || validation.ticket != state_.validated_samples) return;
  state_.is_validating = false;
  if (!outcome.fitness) {
    ++state_.failures;
    return;
  }
  state_.validation_seconds = outcome.seconds;
  state_.curve.points.push_back(
      {.id = id,
       .samples = state_.validated_samples,
       .fitness = *outcome.fitness,
       .quality = outcome.tradeoff ? outcome.tradeoff->quality : *outcome.fitness,
       .loss = state_.validated_loss});
  outcome.curves = curve().curves();
}

}  // namespace brood::producer
