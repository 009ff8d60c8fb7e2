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
  for (const Contender& contender : contenders_ | std::views::values | std::views::join)
    hashes.insert(contender.model);
  return hashes;
}

void Trainings::consider(Contender contender) {
  ++considered_;
  std::vector<Contender>& rivals = contenders_[contender.candidate.role];
  const auto place =
      std::ranges::upper_bound(rivals, contender.point.fitness, std::greater(),
                               [](const Contender& one) { return one.point.fitness; });
  rivals.insert(place, std::move(contender));
  if (std::ssize(rivals) > most_leaders) rivals.pop_back();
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
  for (Training& leader : leaders_)
    leader.expect_last_validation(remaining.evaluations <= std::ssize(leaders_));
  return has_changed;
}

bool Trainings::choose_leaders(const std::string& role, const Remaining& remaining) {
  const auto found = contenders_.find(role);
  if (found == contenders_.end() || found->second.empty() || remaining.evaluations < 1)
    return false;
  const Contender& best = found->second.front();
  const bool is_promising = best.candidate.origin == Origin::hand_made ||
                            considered_ >= candidates_before_first_leader ||
                            remaining.share_of_time < 0.85;
  if (!is_promising || remaining.seconds < best.seconds / 2) return false;

  auto weakest = leaders_.end();
  int count = 0;
  for (auto leader = leaders_.begin(); leader != leaders_.end(); ++leader) {
    if (leader->curve().role != role) continue;
    if (count++ == 0 || leader->curve().fitness_to_beat() < weakest->curve().fitness_to_beat())
      weakest = leader;
  }
  const bool has_room = count < std::min(most_leaders, 1 + remaining.slots / slots_per_leader) &&
                        remaining.evaluations > std::ssize(leaders_);
  if (!has_room && (count == 0 || remaining.share_of_time < least_time_for_new_leader ||
                    best.point.fitness <= weakest->curve().fitness_to_beat()))
    return false;
  try {
    Training training(best, *roles_.at(role).problem->as<TrainedProblem>(), files_,
                      Random(seed_, best.point.id).next());
    if (!has_room) retire(weakest);
    leaders_.push_back(std::move(training));
  } catch (const Error& error) {
    log::warn("individual {} cannot train on: {}", best.point.id, error.what());
  }
  found->second.erase(found->second.begin());
  return true;
}

void Trainings::retire(std::vector<Training>::iterator leader) {
  retired_.emplace_back(std::move(leader->replicas())).give_up();
  leaders_.erase(leader);
}

double Trainings::share_of_new_candidates(const Remaining& remaining) const {
  const auto is_rising = [](const Training& leader) { return leader.curve().is_rising(); };
  if (std::ranges::none_of(leaders_, is_rising)) return 0.6;
  if (remaining.is_endless) return 0.1;  // As over the whole of a study with an end.
  return remaining.share_of_time < nn::decay_share ? 0 : 0.2;
}

std::optional<Candidate> Trainings::ask_validation(const Remaining& remaining, Time now) {
  for (Training& leader : leaders_) {
    if (auto validation = leader.ask_validation(remaining, now)) return validation;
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
