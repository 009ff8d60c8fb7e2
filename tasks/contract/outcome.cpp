#include "tasks/contract/outcome.hpp"

#include <algorithm>
#include <cmath>

#include "common/crypto.hpp"

namespace brood {
namespace {

/// The dashboard draws the lists `loss` and `quality`.
Json drawable_curves(const Json& given) {
  if (!given.is_object()) return nullptr;
  Json curves = given;
  for (const char* name : {"loss", "quality"}) {
    if (!curves[name].is_array()) curves[name] = Json::array();
    for (Json& point : curves[name]) point = point.is_number() ? point : Json();
  }
  return curves;
}

Json named_metrics(Json given) {
  if (given.is_null()) return Json::object();
  return given.is_object() ? std::move(given) : Json{{"value", std::move(given)}};
}

}  // namespace

std::optional<double> number_among(const Json& metrics, const std::string& name) {
  const auto found = metrics.find(name);
  if (found == metrics.end() || !found->is_number()) return std::nullopt;
  return found->get<double>();
}

Outcome Outcome::from(const Json& json) {
  if (json.contains("error"))
    return {.error = json.at("error"),
            .worker = json.value("worker", ""),
            .metrics = named_metrics(json.value("metrics", Json())),
            .is_struck = json.value("struck", Json()) == true};
  Outcome outcome{.fitness = json.at("fitness").get<double>(),
                  .metrics = named_metrics(json.value("metrics", Json())),
                  .curves = drawable_curves(json.value("curves", Json())),
                  .seconds = json.value("seconds", 0.0)};
  if (!std::isfinite(*outcome.fitness)) return failure("its fitness is not a finite number");
  if (json.contains("cost"))
    outcome.tradeoff = {.quality = json.at("quality"), .cost = json.at("cost")};
  if (const auto samples = number_among(json, "samples")) outcome.samples = std::llround(*samples);
  if (json.contains("files")) json.at("files").get_to(outcome.files);
  // These become parts of paths.
  if (is_sha256(json.value("weights", ""))) outcome.weights = json["weights"];
  if (is_sha256(json.value("taught_data", ""))) outcome.taught_data = json["taught_data"];
  std::erase_if(outcome.files, [](const auto& file) {
    return !is_sha256(file.second) || std::ranges::count(model_kinds, file.first) == 0;
  });
  return outcome;
}

Json Outcome::to_json() const {
  Json json;
  if (!fitness) {
    json["error"] = error;
    if (!worker.empty()) json["worker"] = worker;
    if (!metrics.empty()) json["metrics"] = metrics;
    if (is_struck) json["struck"] = true;
    return json;
  }
  json["fitness"] = *fitness;
  json["metrics"] = metrics;
  if (!curves.is_null()) json["curves"] = curves;
  if (tradeoff) json.update({{"quality", tradeoff->quality}, {"cost", tradeoff->cost}});
  if (seconds > 0) json["seconds"] = seconds;
  if (samples) json["samples"] = *samples;
  if (!files.empty()) json["files"] = files;
  if (!weights.empty()) json["weights"] = weights;
  if (!taught_data.empty()) json["taught_data"] = taught_data;
  return json;
}

KeepRule KeepRule::from(const Json& json) {
  KeepRule rule;
  if (json.contains("fitness_above")) rule.fitness_above = json.at("fitness_above").get<double>();
  if (json.contains("weights_above")) rule.weights_above = json.at("weights_above").get<double>();
  for (const Json& point : json.value("front", Json::array())) {
    rule.front.push_back({.quality = point.at(0), .cost = point.at(1)});
  }
  return rule;
}

Json KeepRule::to_json() const {
  Json json = Json::object();
  if (fitness_above) json["fitness_above"] = *fitness_above;
  if (weights_above) json["weights_above"] = *weights_above;
  for (const Tradeoff& point : front) json["front"].push_back({point.quality, point.cost});
  return json;
}

bool KeepRule::wants(const Outcome& outcome) const {
  if (!outcome.fitness) return false;
  if (!fitness_above || *outcome.fitness > *fitness_above) return true;
  return outcome.tradeoff && std::ranges::none_of(front, [&](const Tradeoff& point) {
           return point.as_good_as(*outcome.tradeoff);
         });
}

}  // namespace brood
