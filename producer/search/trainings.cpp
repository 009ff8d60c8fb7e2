#include "producer/search/trainings.hpp"

#include <ranges>

#include "common/log.hpp"

namespace brood::producer {
namespace {

/// A role has a leader for every so many slots, up to `most_leaders`.
constexpr int slots_per_leader = 40;
constexpr int most_leaders = 4;
/// Random candidates are poor, so the first leader is the best of so many.
constexpr std::int64_t candidates_before_first_leader = 8;
/// With less of the time left, a new leader would not catch up.
constexpr double least_time_for_new_leader = 0.2;
/// Before a leader that widens, so much of the time goes to breeding, if that is enough for
/// `least_bred` candidates. Among fewer, the best would only be the luckiest.
constexpr double share_for_breeding = 0.1;
constexpr double least_bred = 12;

bool is_displaced(const Training& leader, const Contender& rival, const Remaining& remaining) {
  // A narrowing leader has no fitness yet. Only a finalist that comes back late is its equal.
  if (leader.is_narrowing()) {
    return rival.candidate.origin == Origin::confirming && leader.curve().points.size() <= 2 &&
           rival.standing() > leader.first().standing();
  }
  return remaining.share_of_time >= least_time_for_new_leader &&
         rival.point.fitness > leader.curve().fitness_to_beat();
}

}  // namespace

Json Trainings::save() const {
  Json leaders = Json::array();
  for (const Training& leader : leaders_) leaders.push_back(leader.save());
  return {{"leaders", leaders},
          {"contenders", contenders_},
          {"considered", considered_},
          {"credit", credit_}};
}

void Trainings::restore(const Json& state) {
  for (const Json& leader : state.at("leaders")) {
    try {
      leaders_.push_back(Training::restore(leader, roles_, files_));
    } catch (const Error& error) {
      log::warn("a leader trains no further: {}", error.what());
    }
  }
  state.at("contenders").get_to(contenders_);
  considered_ = state.at("considered");
  credit_ = state.at("credit");
}

std::set<std::string> Trainings::needed_files() const {
  std::set<std::string> hashes;
  for (const Training& leader : leaders_)
    std::ranges::copy(leader.needed_files(), std::inserter(hashes, hashes.end()));
  for (const Contenders& of_role : std::views::values(contenders_)) {
    for (const Contender& contender : of_role.all()) hashes.insert(contender.model);
  }
  return hashes;
}

void Trainings::consider(Contender contender) {
  ++considered_;
  const std::string role = contender.candidate.role;
  contenders_[role].add(std::move(contender));
}

bool Trainings::advance(const Remaining& remaining, Time now) {
  bool has_changed = false;
  for (auto leader = leaders_.begin(); leader != leaders_.end(); ++leader) {
    if (!leader->keeps_failing()) continue;
    log::warn("individual {} trains no further, as its rounds keep failing",
              leader->curve().points.back().id);
    retire(leader);
    has_changed = true;
    break;
  }
  for (Training& leader : leaders_) {
    const auto samples = static_cast<double>(leader.merge(remaining, now));
    const double share = share_of_new_candidates(remaining);
    credit_ += samples * share / (1 - share);
    has_changed |= samples > 0;
  }
  for (const Roles::Entry& role : roles_.all()) has_changed |= choose_leaders(role.name, remaining);
  for (Training& leader : leaders_) {
    leader.expect_last_validation(remaining.evaluations <= std::ssize(leaders_));
    if (leader.replicas().is_between_rounds()) has_changed |= leader.change_widths(remaining);
  }
  return has_changed;
}

const ConvolutionalProblem& Trainings::problem_of(const std::string& role) const {
  return *roles_.at(role).problem->as<ConvolutionalProblem>();
}

bool Trainings::will_widen(const Contender& contender, const Remaining& remaining) const {
  return Narrowing::plan(problem_of(contender.candidate.role), contender, contender.point.samples,
                         remaining)
      .has_value();
}

const Contender* Trainings::next_leader(const std::string& role, const Remaining& remaining) const {
  const auto found = contenders_.find(role);
  if (found == contenders_.end() || remaining.evaluations < 1) return nullptr;
  if (const Contender* finalist = found->second.fittest(true)) return finalist;
  const Contender* best = found->second.fittest(false);
  if (best == nullptr || remaining.seconds < best->seconds / 2) return nullptr;
  // The finalists may all have failed.
  const bool has_waited =
      remaining.share_of_time < 0.7 ||
      (!std::isfinite(remaining.seconds) && considered_ >= 5 * candidates_before_first_leader);
  if (leaders_.empty() && !has_waited && will_widen(*best, remaining)) return nullptr;
  const bool is_promising = best->candidate.origin == Origin::hand_made ||
                            considered_ >= candidates_before_first_leader ||
                            remaining.share_of_time < 0.85;
  return is_promising ? best : nullptr;
}

bool Trainings::choose_leaders(const std::string& role, const Remaining& remaining) {
  const Contender* next = next_leader(role, remaining);
  if (next == nullptr) return false;
  const Contender& best = *next;

  auto weakest = leaders_.end();
  int count = 0;
  for (auto leader = leaders_.begin(); leader != leaders_.end(); ++leader) {
    if (leader->curve().role != role) continue;
    if (count++ == 0 || leader->curve().fitness_to_beat() < weakest->curve().fitness_to_beat())
      weakest = leader;
  }
  const bool has_room = count < std::min(most_leaders, 1 + remaining.slots / slots_per_leader) &&
                        remaining.evaluations > std::ssize(leaders_);
  if (!has_room && (count == 0 || !is_displaced(*weakest, best, remaining))) {
    // A finalist that has lost must not stand in the way of later candidates.
    if (best.is_confirmed()) contenders_[role].remove(best.point.id);
    return false;
  }
  try {
    Training training(best, problem_of(role), files_, Random(seed_, best.point.id).next());
    if (!has_room) retire(weakest);
    leaders_.push_back(std::move(training));
  } catch (const Error& error) {
    log::warn("individual {} cannot train on: {}", best.point.id, error.what());
  }
  contenders_[role].remove(best.point.id);
  return true;
}

void Trainings::retire(std::vector<Training>::iterator leader) {
  retired_.emplace_back(std::move(leader->replicas())).give_up();
  leaders_.erase(leader);
}

double Trainings::share_of_new_candidates(const Remaining& remaining) const {
  const auto is_rising = [](const Training& leader) { return leader.curve().is_rising(); };
  // Before a deadline, no new candidate could still take a narrowing leader's place.
  if (std::ranges::any_of(leaders_, &Training::is_narrowing))
    return std::isfinite(remaining.seconds) ? 0 : 0.1;
  if (std::ranges::none_of(leaders_, is_rising)) return 0.6;
  if (remaining.is_endless) return 0.1;  // As over the whole of a study with an end.
  return remaining.share_of_time < nn::decay_share ? 0 : 0.2;
}

std::optional<Candidate> Trainings::ask_of_leaders(const Remaining& remaining, Time now) {
  for (Training& leader : leaders_) {
    if (auto validation = leader.ask_validation(remaining, now)) return validation;
    if (remaining.evaluations <= std::ssize(leaders_)) continue;
    if (auto child = leader.ask_child(remaining)) return child;
  }
  return std::nullopt;
}

std::optional<Candidate> Trainings::ask_finalist(const Remaining& remaining, bool has_untried) {
  for (auto& [role, contenders] : contenders_) {
    const Contender* best = contenders.fittest(false);
    const bool has_leader = std::ranges::any_of(
        leaders_, [&](const Training& leader) { return leader.curve().role == role; });
    if (best == nullptr || has_leader || !will_widen(*best, remaining)) continue;
    const double breeding_seconds =
        share_for_breeding * remaining.slots * remaining.seconds / remaining.share_of_time;
    const bool is_due =
        std::isfinite(remaining.seconds)
            ? remaining.share_of_time < 1 - share_for_breeding * (has_untried ? 2 : 1) ||
                  (!has_untried && breeding_seconds < least_bred * best->seconds)
            : considered_ >= candidates_before_first_leader;
    if (!is_due) continue;
    if (auto finalist = contenders.ask_finalist(problem_of(role), remaining)) return finalist;
  }
  return std::nullopt;
}

bool Trainings::grant_new_candidate(const Remaining& remaining, Time now) {
  if (leaders_.empty()) return true;
  // A new candidate is taken to cost what the leader's first training did.
  const Contender& usual = leaders_.front().first();
  if (remaining.evaluations <= std::ssize(leaders_) || remaining.seconds < usual.seconds)
    return false;
  if (busy_slots(now) >= Replicas::most * std::ssize(leaders_)) {
    credit_ = 0;
    return true;
  }
  if (credit_ < static_cast<double>(usual.own_samples)) return false;
  credit_ -= static_cast<double>(usual.own_samples);
  return true;
}

std::optional<Round> Trainings::ask_round(const Remaining& remaining, Time now) {
  std::vector<Training*> by_turn;
  by_turn.reserve(leaders_.size());
  for (Training& leader : leaders_) by_turn.push_back(&leader);
  std::ranges::stable_sort(by_turn, {}, [&](const Training* leader) {
    return std::pair(leader->replicas().busy(now), leader->curve().samples);
  });
  for (Training* leader : by_turn) {
    if (auto round = leader->ask_round(remaining, now)) return round;
  }
  return std::nullopt;
}

void Trainings::tell_validation(IndividualId id, const Candidate& validation, Outcome& outcome) {
  const ConvolutionalProblem& problem = problem_of(validation.role);
  const std::optional<LatencyLimit> limit = problem.latency_limit();
  if (outcome.fitness && (!problem.admit(validation.genome.tree()) ||
                          (limit && validation.latency_ms > limit->milliseconds))) {
    const double quality = outcome.tradeoff ? outcome.tradeoff->quality : *outcome.fitness;
    outcome.fitness = *outcome.fitness - quality;
    outcome.weights.clear();  // Nothing may be bred from it.
  }
  for (Training& leader : leaders_) {
    if (leader.has_asked_for(validation)) leader.tell_validation(id, validation, outcome);
  }
}

bool Trainings::has_round(const std::string& key) const {
  return std::ranges::any_of(leaders_,
                             [&](const Training& one) { return one.replicas().has(key); }) ||
         std::ranges::any_of(retired_, [&](const Replicas& one) { return one.has(key); });
}

void Trainings::end_round(const std::string& key, std::optional<Learned> learned, Time now) {
  const auto leader =
      std::ranges::find_if(leaders_, [&](const Training& one) { return one.replicas().has(key); });
  if (leader == leaders_.end()) return forget_round(key, now);
  leader->end_round(key, std::move(learned), now);
}

void Trainings::forget_round(const std::string& key, Time now) {
  const auto forget = [&](Replicas& replicas) {
    if (replicas.has(key)) replicas.end(key, std::nullopt, now);
  };
  for (Training& leader : leaders_) forget(leader.replicas());
  std::ranges::for_each(retired_, forget);
}

Leftovers Trainings::take_leftovers() {
  Leftovers leftovers;
  for (Training& leader : leaders_) leader.replicas().take_leftovers(leftovers);
  for (Replicas& replicas : retired_) replicas.take_leftovers(leftovers);
  std::erase_if(retired_, [](const Replicas& replicas) { return replicas.tasks_out() == 0; });
  return leftovers;
}

int Trainings::busy_slots(Time now) const {
  int slots = 0;
  for (const Training& leader : leaders_) slots += leader.replicas().busy(now);
  return slots;
}

bool Trainings::has_unsaved_work(Time now) const {
  return busy_slots(now) > 0 || std::ranges::any_of(leaders_, &Training::has_unsaved_work);
}

std::vector<LearningCurve> Trainings::curves() const {
  std::vector<LearningCurve> all;
  all.reserve(leaders_.size());
  for (const Training& leader : leaders_) all.push_back(leader.curve());
  std::ranges::stable_sort(all, {}, [&](const LearningCurve& curve) {
    return std::pair(&roles_.at(curve.role), -curve.best_fitness());
  });
  return all;
}

std::optional<double> Trainings::least_contending(const std::string& role) const {
  std::optional<double> least;
  for (const Training& leader : leaders_) {
    if (leader.curve().role == role)
      least = std::min(least.value_or(HUGE_VAL), leader.curve().best_fitness());
  }
  return least;
}

}  // namespace brood::producer
