#include "producer/study/tasks.hpp"

#include "common/raw_json.hpp"
#include "tasks/contract/interfaces/models.hpp"
#include "tasks/contract/interfaces/search.hpp"

namespace brood::producer {

namespace {

/// It has 32 bits, which every language reads exactly.
std::uint64_t evaluation_seed(const Definition& definition, IndividualId id) {
  return random_for(definition, id, Draw::evaluation).next() >> 32;
}

std::string candidates_payload(const Batch& batch, const Definition& definition,
                               const Roles::Entry& role, const KeepRule& keep) {
  IndividualId id = batch.first_id;
  const std::string candidates =
      raw_json::array_of(batch.entries, [&](std::string& out, const Batch::Entry& entry) {
        out += fmt::format(R"({{"seed":{},"genome":{}}})", evaluation_seed(definition, id++),
                           entry.genome_text);
      });
  std::string optional_keys;
  if (const auto latency = batch.entries.front().candidate.latency_ms)
    optional_keys += fmt::format(R"("latency_ms":{},)", *latency);
  if (const std::string& start = batch.entries.front().candidate.start; !start.empty())
    optional_keys += fmt::format(R"("start":"{}",)", start);
  if (role.problem->as<TrainsModels>() != nullptr) optional_keys += R"("takes_model":true,)";
  return fmt::format(R"({{"settings":{},"data":"{}","keep":{},{}"candidates":{}}})",
                     to_text(role.settings), definition.training_hash, to_text(keep.to_json()),
                     optional_keys, candidates);
}

}  // namespace

bool awaits_timing(const Batch& batch, const Problem& problem) {
  return timing_of(problem) && !batch.entries.front().candidate.latency_ms;
}

wire::TaskSpec task_for(const Batch& batch, const OpenedStudy& study, const Roles::Entry& role,
                        const KeepRule& keep) {
  const Definition& definition = study.definition;
  const Problem& problem = *role.problem;
  const Batch::Entry& first = batch.entries.front();
  wire::TaskSpec task{.type = definition.problem.name,
                      .payload = {},
                      .key = batch.key,
                      .timeout = Seconds(60 * study.timeout_minutes)};
  const WorkerNeeds needs = worker_needs_of(problem);
  task.needs.version = needs.version;
  if (const auto timing = timing_of(problem); timing && !first.candidate.latency_ms) {
    task.type = timing->type;
    task.payload = to_text(problem.as<Timed>()->timing_payload(first.candidate.genome));
    return task;
  }
  if (const auto* program = problem.as<RunsProgram>()) {
    task.type = program->task_type();
    task.may_fail = is_noisy(problem);
    task.payload = fmt::format(R"({{"parameters":{},"seed":{}}})", first.genome_text,
                               evaluation_seed(definition, batch.first_id));
    return task;
  }
  task.payload = candidates_payload(batch, definition, role, keep);
  if (needs.cores > 1) task.needs.cores = needs.cores;
  if (!definition.training_hash.empty()) task.blobs.push_back(definition.training_hash);
  std::ranges::copy(definition.training_shards, std::back_inserter(task.blobs));
  if (!first.candidate.start.empty()) task.blobs.push_back(first.candidate.start);
  return task;
}

std::optional<Outcome> take_timing(Batch::Entry& entry, const wire::TaskStatus& ended,
                                   const Problem& problem) {
  if (ended.state != wire::State::done)
    return Outcome::failure("its timing failed: " + ended.outcome);
  const Json result = Json::parse(ended.outcome, nullptr, false);
  const Json measured = result.is_object() ? result.value("latency_ms", Json()) : Json();
  if (!measured.is_number() || measured <= 0)
    return Outcome::failure(
        fmt::format("its timing gave {:.200}, with no latency_ms", ended.outcome));
  const double latency = measured;
  const double limit = timing_of(problem).value_or(Timing{}).limit_ms;
  Candidate& candidate = entry.candidate;
  if (latency <= limit) {
    candidate.latency_ms = latency;
  } else if (auto smaller = problem.as<Timed>()->shrink(candidate.genome, 0.8 * limit / latency)) {
    candidate.genome = std::move(*smaller);
    entry.genome_text = to_text(candidate.genome);
  } else {
    return Outcome::failure(fmt::format(
        "even at its narrowest it takes {:.3g} ms, over the limit of {} ms, so it was not trained",
        latency, limit));
  }
  return std::nullopt;
}

BatchResult result_of(const wire::TaskStatus& ended, std::size_t size, const Problem& problem) {
  const auto all_failed = [&](const std::string& error) {
    return BatchResult{.outcomes = std::vector(size, Outcome::failure(error))};
  };
  if (ended.state != wire::State::done) return all_failed(ended.outcome);
  try {
    if (const auto* program = problem.as<RunsProgram>())
      return {.outcomes = {program->outcome_of(ended.outcome)}};
    Json json = parse_json(ended.outcome, "the result");
    BatchResult result;
    const auto* rewriting = problem.as<RewritesGenomes>();
    for (Json& given : json.at("outcomes")) {
      Outcome& outcome = result.outcomes.emplace_back(Outcome::from(std::move(given)));
      if (rewriting == nullptr) {
        outcome.genome = nullptr;
      } else if (outcome.fitness) {
        rewriting->check_rewritten(outcome.genome);
      }
    }
    if (result.outcomes.size() != size)
      throw Error("it has {} outcomes for {} candidates", result.outcomes.size(), size);
    if (json.contains("seconds")) result.seconds = json.at("seconds").get<double>();
    return result;
  } catch (const std::exception& error) {
    return all_failed(fmt::format("the evaluator answered {:.200}, which makes no sense: {}",
                                  ended.outcome, error.what()));
  }
}

void add_details(Outcome& failure, const wire::TaskStatus& ended) {
  const auto [worker, printed] = wire::RunDetails::from_text(ended.details);
  failure.worker = worker;
  if (!printed.empty()) failure.error += "\nThe end of its stderr:\n" + printed;
}

}  // namespace brood::producer
