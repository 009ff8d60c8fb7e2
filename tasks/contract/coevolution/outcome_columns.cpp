#include "tasks/contract/coevolution/outcome_columns.hpp"

#include "tasks/contract/packing.hpp"

namespace brood::control {

OutcomeColumns OutcomeColumns::from(const Json& json) {
  OutcomeColumns columns{.fitness = unpack_numbers(json.at("fitness"))};
  for (const auto& [name, packed] : json.at("metrics").items()) {
    columns.metrics[name] = unpack_numbers(packed);
    if (columns.metrics[name].size() != columns.fitness.size())
      throw Error("the metric {} does not have a number for each team", name);
  }
  return columns;
}

Json OutcomeColumns::to_json() const {
  Json json{{"fitness", pack_numbers(fitness)}, {"metrics", Json::object()}};
  for (const auto& [name, column] : metrics) json["metrics"][name] = pack_numbers(column);
  return json;
}

void OutcomeColumns::add(const Outcome& outcome) {
  fitness.push_back(outcome.fitness.value_or(NAN));
  for (const auto& [name, value] : outcome.metrics.items()) metrics.try_emplace(name);
  for (auto& [name, column] : metrics) {
    column.resize(fitness.size(), NAN);
    column.back() = number_among(outcome.metrics, name).value_or(NAN);
  }
}

Outcome OutcomeColumns::at(std::size_t index) const {
  if (!std::isfinite(fitness.at(index)))
    return Outcome::failure("its fitness is not a finite number");
  Outcome outcome{.fitness = fitness[index]};
  for (const auto& [name, column] : metrics) {
    const double value = column[index];
    const bool is_count = std::abs(value) < 1e15 && value == std::round(value);
    if (std::isfinite(value))
      outcome.metrics[name] = is_count ? Json(std::llround(value)) : Json(value);
  }
  return outcome;
}

}  // namespace brood::control
