#include "producer/study/phase.hpp"

namespace brood::producer {

Phase Phase::of(const Study::Status& status, const Cluster::Load& load) {
  if (status.is_closed) {
    if (status.gave_up) return {StudyState::ended, "its candidates kept failing"};
    const std::string condition = met_condition(status.tally);
    return {StudyState::ended, condition.empty() ? "its process was told to stop" : condition};
  }
  if (status.paused) return {StudyState::paused};
  if (!load.reachable) return {StudyState::waiting, "the router does not answer"};
  if (status.has_nothing_to_do) return {StudyState::waiting, "its algorithm has no population"};
  if (!load.obstacle.empty()) return {StudyState::waiting, load.obstacle};
  if (!status.has_slot && load.slots > 0 && load.busy >= load.slots)
    return {StudyState::waiting, "all slots are busy with other work"};
  return {StudyState::running};
}

std::string met_condition(const Tally& tally) {
  const auto [minutes, evaluations, fitness, value, steps] = tally.stop;
  if (value && tally.reached_target()) return fmt::format("it has reached the value {}", *value);
  if (fitness && tally.reached_target())
    return fmt::format("it has reached the fitness {}", *fitness);
  if (tally.is_exhausted) return "it has tried every point";
  if (evaluations && tally.evaluations >= *evaluations)
    return fmt::format("it has made its {} evaluations", *evaluations);
  if (steps && tally.steps_left() <= 0) return fmt::format("it has made its {} steps", *steps);
  return minutes && tally.seconds >= 60 * *minutes ? "its time is up" : "";
}

std::optional<double> seconds_left(const Tally& tally) {
  double left = 60 * tally.stop.minutes.value_or(HUGE_VAL) - tally.seconds;
  if (tally.stop.evaluations && tally.evaluations > 0) {
    left = std::min(left, tally.seconds * static_cast<double>(tally.evaluations_left()) /
                              static_cast<double>(tally.evaluations));
  }
  if (tally.stop.steps && tally.evaluations > 0) {
    left = std::min(left, tally.seconds * static_cast<double>(tally.steps_left()) /
                              static_cast<double>(tally.steps.value_or(1)));
  }
  return std::isfinite(left) ? std::optional(std::max(0.0, left)) : std::nullopt;
}

}  // namespace brood::producer
