#include "tasks/contract/round_task.hpp"

#include "common/crypto.hpp"

namespace brood {

RoundPayload RoundPayload::from(const Json& json) {
  const Json& round = json.at("round");
  nn::RoundPlan plan{.seconds = number_among(round, "seconds"),
                     .first_rate = round.at("first_rate"),
                     .last_rate = round.at("last_rate"),
                     .length = round.at("length"),
                     .seed = round.at("seed")};
  if (!plan.seconds) plan.samples = round.at("samples").get<std::int64_t>();
  return {.settings = json.at("settings"),
          .data = json.at("data"),
          .genome = json.at("genome"),
          .checkpoint = json.at("checkpoint"),
          .plan = plan};
}

Json RoundPayload::to_json() const {
  return {{"settings", settings},
          {"data", data},
          {"genome", genome},
          {"checkpoint", checkpoint},
          {"round",
           {{"seconds", plan.seconds},
            {"samples", plan.samples},
            {"first_rate", plan.first_rate},
            {"last_rate", plan.last_rate},
            {"length", plan.length},
            {"seed", plan.seed}}}};
}

RoundResult RoundResult::from(const Json& json) {
  if (json.contains("error")) throw Error("{}", json["error"].get<std::string>());
  RoundResult result{
      .change = json.at("change"), .samples = json.at("samples"), .loss = json.at("loss")};
  // The hash becomes a part of a path.
  if (!is_sha256(result.change) || result.samples < 1)
    throw Error("a round's result needs the hash of its change, and its samples");
  return result;
}

Json RoundResult::to_json() const {
  if (error) return {{"error", *error}};
  return {{"change", change}, {"samples", samples}, {"loss", loss}};
}

}  // namespace brood
