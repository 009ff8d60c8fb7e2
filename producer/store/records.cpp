#include "producer/store/records.hpp"

#include <fmt/ranges.h>

namespace brood::producer {

std::string stored_text(const Candidate& candidate) {
  return fmt::format(
      R"({{"origin":"{}","role":"{}","latency_ms":{},"ticket":{},"start":"{}",)"
      R"("population":{},"parents":[{}],"genome":{}}})",
      candidate.origin, candidate.role, candidate.latency_ms.value_or(0), candidate.ticket,
      candidate.start, candidate.population.value_or(0), fmt::join(candidate.parents, ","),
      candidate.genome_text.empty() ? std::string_view("null") : candidate.genome_text);
}

void to_json(Json& json, const Candidate& candidate) {
  json = Json::parse(stored_text(candidate));
  json["genome"] = candidate.genome;
}

void from_json(const Json& json, Candidate& candidate) {
  candidate = {.genome = json.at("genome"),
               .origin = json.at("origin"),
               .parents = json.at("parents"),
               .role = json.at("role"),
               .ticket = json.value("ticket", std::int64_t{0}),
               .start = json.value("start", "")};
  if (json.at("latency_ms") != 0) candidate.latency_ms = json.at("latency_ms").get<double>();
  if (json.at("population") != 0) candidate.population = json.at("population").get<PopulationId>();
}

}  // namespace brood::producer
