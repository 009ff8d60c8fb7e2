#include "producer/tasks.hpp"

#include "common/raw_json.hpp"

namespace brood::producer {

wire::TaskSpec task_for(const Batch& batch, const Opening& study, const KeepRule& keep) {
  const Definition& definition = study.definition;
  IndividualId id = batch.first_id;
  const std::string candidates =
      raw_json::array_of(batch.entries, [&](std::string& out, const Batch::Entry& entry) {
        // 32 bits, which every language reads exactly.
        out += fmt::format(R"({{"seed":{},"genome":{}}})",
                           random_for(definition, id++, Draw::evaluation).next() >> 32,
                           entry.genome_text);
      });
  wire::TaskSpec task{
      .type = definition.problem.name,
      .payload = fmt::format(R"({{"settings":{},"data":"{}","keep":{},"candidates":{}}})",
                             to_text(definition.problem.settings), definition.training_hash,
                             to_text(keep.to_json()), candidates),
      .key = batch.key,
      .timeout = Seconds(60 * study.timeout_minutes)};
  if (!definition.training_hash.empty()) task.blobs = {definition.training_hash};
  return task;
}

BatchResult result_of(const wire::TaskStatus& ended, std::size_t size) {
  const auto all_failed = [&](const std::string& error) {
    return BatchResult{.outcomes = std::vector(size, Outcome::failure(error))};
  };
  if (ended.state != wire::State::done) return all_failed(ended.outcome);
  try {
    const Json json = parse_json(ended.outcome, "the result");
    BatchResult result;
    for (const Json& outcome : json.at("outcomes"))
      result.outcomes.push_back(Outcome::from(outcome));
    if (result.outcomes.size() != size)
      throw Error("it has {} outcomes for {} candidates", result.outcomes.size(), size);
    if (json.contains("seconds")) result.seconds = json.at("seconds").get<double>();
    return result;
  } catch (const std::exception& error) {
    return all_failed(fmt::format("the evaluator answered {:.200}, which makes no sense: {}",
                                  ended.outcome, error.what()));
  }
}

}  // namespace brood::producer
