#include "producer/store/records.hpp"

namespace brood::producer {

void StopConditions::update(const Json& json) {
  if (!json.is_object()) throw SettingError("stop", "must be a JSON object");
  const auto set = [](auto& condition, const Setting& setting, const Json& given) {
    condition.reset();
    if (!given.is_null()) checked(setting, given).get_to(condition.emplace());
  };
  for (const auto& [key, given] : json.items()) {
    if (key == "minutes") {
      set(minutes, Setting::real(key, 0, 0, 1e7, ""), given);
    } else if (key == "evaluations" || key == "steps") {
      set(key == "steps" ? steps : evaluations, Setting::integer(key, 0, 0, 1e15, ""), given);
    } else if (key == "fitness" || key == "value") {
      set(key == "value" ? value : fitness, Setting::real(key, 0, -1e300, 1e300, ""), given);
    } else {
      throw SettingError(
          key, "is no stop condition; there are minutes, evaluations, steps, fitness and value");
    }
  }
}

Json StopConditions::to_json() const {
  Json json{{"minutes", minutes}, {"evaluations", evaluations}, {"fitness", fitness}};
  if (value) json["value"] = *value;
  if (steps) json["steps"] = *steps;
  return json;
}

Tally Tally::from(const Json& json) {
  Tally tally{.evaluations = json.at("evaluations"),
              .failed = json.at("failed"),
              .seconds = json.at("seconds"),
              .last_id = json.at("last_id"),
              .minimises = json.value("minimises", false),
              .is_exhausted = json.value("exhausted", false),
              .programs = json.value("programs", std::set<std::string>()),
              .leaders = json.value("leaders", std::vector<LearningCurve>()),
              .test = json.value("test", ChampionTest())};
  if (const Json steps = json.value("steps", Json()); !steps.is_null())
    steps.get_to(tally.steps.emplace());
  if (const Json& best = json.at("best"); !best.is_null()) best.get_to(tally.best.emplace());
  tally.stop.update(json.at("stop"));
  return tally;
}

Json Tally::to_json() const {
  return {{"evaluations", evaluations},
          {"failed", failed},
          {"seconds", seconds},
          {"last_id", last_id},
          {"best", best},
          {"stop", stop.to_json()},
          {"minimises", minimises},
          {"exhausted", is_exhausted},
          {"programs", programs},
          {"leaders", leaders},
          {"steps", steps},
          {"test", test}};
}

bool Tally::reached_target() const {
  if (!best) return false;
  if (stop.value && best->fitness >= (minimises ? -*stop.value : *stop.value)) return true;
  return stop.fitness && best->fitness >= *stop.fitness;
}

StopConditions Tally::unmet_conditions() const {
  StopConditions unmet = stop;
  if (is_out_of_time()) unmet.minutes.reset();
  if (evaluations_left() <= 0) unmet.evaluations.reset();
  if (steps_left() <= 0) unmet.steps.reset();
  if (reached_target()) unmet.fitness = unmet.value = std::nullopt;
  return unmet;
}

void Tally::count(const Outcome& outcome, int sign) {
  if (outcome.is_struck) return;
  evaluations += sign;
  if (!outcome.fitness) failed += sign;
}

}  // namespace brood::producer
