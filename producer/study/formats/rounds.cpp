#include "producer/study/formats/rounds.hpp"

#include "common/log.hpp"
#include "tasks/contract/round_task.hpp"

namespace brood::producer {

wire::TaskSpec encode_round(const Round& round, const Definition& definition, const Roles& roles) {
  const RoundPayload payload{.settings = roles.at(round.role).settings,
                             .data = round.taught_data.value_or(definition.training_hash),
                             .genome = round.genome,
                             .checkpoint = round.checkpoint,
                             .plan = round.plan};
  wire::TaskSpec task{.type = definition.problem.name,
                      .payload = to_text(payload.to_json()),
                      .blobs = definition.training_blobs()};
  task.blobs.push_back(round.checkpoint);
  if (round.taught_data) task.blobs.push_back(*round.taught_data);
  return task;
}

RoundEnd decode_round(const wire::TaskStatus& ended, const StartWeights& files,
                      const Fetch& fetch) {
  const std::string worker = wire::RunDetails::from_text(ended.details).worker;
  const auto failure = [&](std::string_view cause) {
    log::warn("a round{} failed: {:.500}", worker.empty() ? "" : " on " + worker, cause);
    return std::nullopt;
  };
  if (ended.state != wire::State::done) return {.learned = failure(ended.outcome)};
  RoundResult result;
  try {
    result = RoundResult::from(parse_json(ended.outcome, "its result"));
  } catch (const std::exception& error) {
    return {.learned = failure(error.what())};
  }
  const std::optional<std::string> bytes = files.download(result.change, fetch);
  if (!bytes) return {.learned = failure("the router no longer has its change")};
  try {
    return {Learned{nn::Checkpoint::unpack(*bytes), result.samples, result.loss, worker},
            result.change};
  } catch (const Error& error) {
    return {failure(error.what()), result.change};
  }
}

}  // namespace brood::producer
