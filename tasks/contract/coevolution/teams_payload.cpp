#include "tasks/contract/coevolution/teams_payload.hpp"

#include "common/wire.hpp"
#include "tasks/contract/candidates_task.hpp"

namespace brood::control {

TeamsPayload TeamsPayload::read(const raw_json::Object& in) {
  return {.settings = Json::parse(in.at("settings")),
          .first_ticket = Json::parse(in.at("first_ticket")),
          .count = in.integer("count", 1, wire::max_batch).value_or(1),
          .pedigree_text = in.at("pedigree")};
}

std::string TeamsPayload::text() const {
  return fmt::format(R"({{"settings":{},"first_ticket":{},"count":{},"pedigree":{}}})",
                     to_text(settings), first_ticket, count, pedigree_text);
}

const Pedigree& TeamsPayload::follow(std::optional<Pedigree>& known, const fs::path& blobs) const {
  return Pedigree::follow(known, Json::parse(pedigree_text), first_ticket,
                          [&](const std::string& hash) { return read_file(blobs / hash); });
}

std::string with_teams_assembled(std::string payload, const fs::path& blobs) {
  if (!payload.starts_with('{') || !TeamsPayload::is_one(raw_json::Object(payload))) return payload;
  const TeamsPayload teams = TeamsPayload::read(raw_json::Object(payload));
  std::optional<Pedigree> known;
  const Pedigree& pedigree = teams.follow(known, blobs);
  std::vector<std::string> genomes(teams.count);
  CandidatesPayload assembled{.settings = teams.settings};
  for (std::int64_t ticket = teams.first_ticket; std::string& genome : genomes) {
    genome = to_text(pedigree.team(ticket).to_genome());
    const std::uint64_t seed = Random(pedigree.start().seed, ticket++).next() >> 32;
    assembled.candidates.push_back({.seed = seed, .genome_text = genome});
  }
  return assembled.text();
}

}  // namespace brood::control
