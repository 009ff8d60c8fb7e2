#include "tasks/command/judge.hpp"

#include <boost/algorithm/string/trim.hpp>

#include "common/raw_json.hpp"
#include "datasets/tables/typed_numbers.hpp"
#include "tasks/contract/settings.hpp"

namespace brood::command {
namespace {

constexpr std::size_t max_result_bytes = 64 << 10;

bool minimises(const std::string& what, const Json& goal) {
  const Setting goals = Setting::choice(what, {"maximise", "minimise", "maximize", "minimize"}, "");
  return checked(goals, goal).get<std::string>().starts_with("min");
}

}  // namespace

Judge::Judge(const Json& settings) {
  const Json& goals = settings.at("objectives");
  for (const auto& [metric, goal] : goals.items())
    objectives_.push_back({metric, minimises("the objective " + metric, goal)});
  std::string main = settings.at("metric");
  if (main.empty()) main = goals.empty() || goals.contains("value") ? "value" : goals.begin().key();
  if (!goals.contains(main)) objectives_.push_back({main, minimises("goal", settings.at("goal"))});
  std::ranges::stable_partition(objectives_,
                                [&](const Objective& one) { return one.metric == main; });

  const Declaration ends{Setting::real("min", -1e300, -1e300, 1e300, ""),
                         Setting::real("max", 1e300, -1e300, 1e300, "")};
  for (const auto& [metric, given] : settings.at("constraints").items()) {
    const auto refuse = [&](std::string_view fault) {
      throw SettingError(
          "constraints",
          fmt::format(R"(must be like {{"falls": {{"max": 0}}}}, but for {:.60}, {})", metric,
                      fault));
    };
    if (!given.is_object() || given.empty()) refuse("there is no min or max");
    try {
      const Json range = resolve(ends, given);
      constraints_.push_back({metric, range["min"], range["max"]});
    } catch (const SettingError& error) {
      refuse(error.what());
    }
    if (constraints_.back().low > constraints_.back().high) refuse("min is above max");
  }
}

std::vector<std::string> Judge::metrics() const {
  std::vector<std::string> names;
  names.reserve(objectives_.size() + constraints_.size());
  for (const Objective& objective : objectives_) names.push_back(objective.metric);
  for (const Constraint& constraint : constraints_) {
    if (std::ranges::count(names, constraint.metric) == 0) names.push_back(constraint.metric);
  }
  return names;
}

Outcome Judge::of_result(std::string_view result) const {
  if (result.size() > max_result_bytes)
    return Outcome::failure(
        fmt::format("the program's result has more than 64 KiB: {:.300}", result));
  // Member by member, so that a NaN among the other metrics costs no evaluation.
  const auto parsed = [](std::string_view text) {
    const Json value = Json::parse(text, nullptr, false);
    return value.is_discarded() ? Json(text) : value;
  };
  Json given = Json::object();
  if (result.starts_with('{')) {
    const raw_json::Object object(result);
    for (const auto& [name, value] : object.members()) given[name] = parsed(value);
  } else {
    given[objectives_.front().metric] = parsed(result);
  }
  Outcome outcome = of_metrics(std::move(given));
  if (!outcome.fitness && outcome.metrics.empty())
    outcome.error += fmt::format(", but is: {:.300}", result);
  return outcome;
}

Outcome Judge::of_entry(Json entry) const {
  if (!entry.is_object()) entry = Json{{objectives_.front().metric, entry}};
  std::map<std::string, std::string> texts;
  TypedNumbers numbers;
  for (const std::string& name : metrics()) {
    if (!entry.contains(name) || !entry[name].is_string()) continue;
    numbers.learn(texts[name] = boost::trim_copy(entry[name].get<std::string>()));
  }
  for (const auto& [name, text] : texts) {
    const std::optional<double> number = numbers.read(text);
    if (!number) throw Misuse("the result's {} is \"{:.60}\", which is no number", name, text);
    entry[name] = *number;
  }
  Outcome outcome = of_result(to_text(entry));
  if (!outcome.fitness && outcome.metrics.empty()) throw Misuse("{}", outcome.error);
  return outcome;
}

Outcome Judge::of_metrics(Json metrics) const {
  const auto lacking = [](const std::string& name) {
    return Outcome::failure(fmt::format(
        R"(the program's result must be a finite number, or an object with one as its "{}")",
        name));
  };
  for (const auto& [metric, low, high] : constraints_) {
    const Json& given = metrics.value(metric, Json());
    if (!given.is_number() && !given.is_boolean()) return lacking(metric);
    const double value = given.is_boolean() ? (given == true ? 1 : 0) : given.get<double>();
    if (value >= low && value <= high) continue;
    return {.error = fmt::format("{} is {}, but must be at {} {}", metric, value,
                                 value < low ? "least" : "most", value < low ? low : high),
            .metrics = std::move(metrics)};
  }
  for (const Objective& objective : objectives_) {
    if (!number_among(metrics, objective.metric)) return lacking(objective.metric);
  }
  const Objective& main = objectives_.front();
  return {.fitness = main.score_of(metrics[main.metric]), .metrics = std::move(metrics)};
}

}  // namespace brood::command
