#include "producer/store/candidate.hpp"

#include <fmt/ranges.h>

#include <array>

namespace brood::producer {
namespace {

/// In the order of `Origin`.
constexpr auto origin_names = std::to_array<std::string_view>(
    {"random",         "clone",        "crossover", "migration",  "import", "sample",
     "model",          "tree",         "assembled", "lesion",     "fitted", "within_island",
     "across_islands", "repopulation", "hand_made", "inherited",  "longer", "narrowed",
     "start",          "given",        "earlier",   "confirming", "untried"});
static_assert(origin_names.size() == static_cast<std::size_t>(Origin::untried) + 1);

}  // namespace

std::string_view name_of(Origin origin) {
  return origin_names.at(static_cast<std::size_t>(origin));
}

Origin origin_named(std::string_view name) {
  const auto* const found = std::ranges::find(origin_names, name);
  if (found == origin_names.end()) throw Error("\"{:.60}\" is no origin of a candidate", name);
  return static_cast<Origin>(found - origin_names.begin());
}

LazyGenome LazyGenome::from_text(std::string text) {
  LazyGenome genome;
  genome.tree_.reset();
  genome.text_ = std::move(text);
  return genome;
}

const Genome& LazyGenome::tree() const {
  if (!tree_) tree_.emplace(Json::parse(text_.value_or("null")));
  return *tree_;
}

const std::string& LazyGenome::text() const {
  if (!text_) text_ = tree().is_null() ? "null" : to_text(tree());
  return *text_;
}

Genome LazyGenome::take_tree() && { return tree_ ? std::move(*tree_) : Json::parse(text()); }

std::string stored_text(const Candidate& candidate) {
  return fmt::format(
      R"({{"origin":"{}","role":"{}","latency_ms":{},"ticket":{},"start":"{}",)"
      R"({}{}{}{}"population":{},"parents":[{}],"genome":{}}})",
      name_of(candidate.origin), candidate.role, candidate.latency_ms.value_or(0), candidate.ticket,
      candidate.start.value_or(""), candidate.is_trained ? R"("trained":true,)" : "",
      candidate.heat > 0 ? fmt::format(R"("heat":{},)", candidate.heat) : "",
      candidate.taught_data ? fmt::format(R"("taught_data":"{}",)", *candidate.taught_data) : "",
      candidate.teaches ? R"("teaches":true,)" : "", candidate.population.value_or(0),
      fmt::join(candidate.parents, ","), candidate.genome.text());
}

void to_json(Json& json, const Candidate& candidate) { json = Json::parse(stored_text(candidate)); }

void from_json(const Json& json, Candidate& candidate) {
  candidate = {.genome = LazyGenome(json.at("genome")),
               .origin = origin_named(json.at("origin").get<std::string>()),
               .parents = json.at("parents"),
               .role = json.at("role"),
               .ticket = json.value("ticket", std::int64_t{0}),
               .is_trained = json.value("trained", false),
               .heat = json.value("heat", std::int64_t{0}),
               .teaches = json.value("teaches", false)};
  if (json.contains("taught_data")) candidate.taught_data = json["taught_data"].get<std::string>();
  if (std::string start = json.value("start", ""); !start.empty()) candidate.start = start;
  if (json.at("latency_ms") != 0) candidate.latency_ms = json.at("latency_ms").get<double>();
  if (json.at("population") != 0) candidate.population = json.at("population").get<PopulationId>();
}

}  // namespace brood::producer
