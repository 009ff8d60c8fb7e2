#include "producer/study/tasks.hpp"

#include "common/raw_json.hpp"
#include "common/version.hpp"
#include "tasks/contract/coevolution/outcome_columns.hpp"
#include "tasks/contract/coevolution/pedigree.hpp"
#include "tasks/contract/interfaces/models.hpp"
#include "tasks/contract/interfaces/search.hpp"

namespace brood::producer {

namespace {

/// It has 32 bits, which every language reads exactly.
std::uint64_t evaluation_seed(const Definition& definition, IndividualId id) {
  return random_for(definition, id, Draw::evaluation).next() >> 32;
}

std::string settings_text(const Roles::Entry& role) {
  Json settings = role.settings;
  for (const std::string& name : worker_needs_of(*role.problem).unsent_settings)
    settings.erase(name);
  return to_text(settings);
}

std::string candidates_payload(const Batch& batch, const Definition& definition,
                               const Roles::Entry& role, const KeepRule& keep) {
  IndividualId id = batch.first_id;
  const std::string candidates =
      raw_json::array_of(batch.candidates, [&](std::string& out, const Candidate& candidate) {
        out += fmt::format(R"({{"seed":{},"genome":{}}})", evaluation_seed(definition, id++),
                           candidate.genome_text);
      });
  std::string optional_keys;
  if (const auto latency = batch.candidates.front().latency_ms)
    optional_keys += fmt::format(R"("latency_ms":{},)", *latency);
  if (const std::string& start = batch.candidates.front().start; !start.empty())
    optional_keys += fmt::format(R"("start":"{}",)", start);
  return fmt::format(R"({{"settings":{},"data":"{}","keep":{},{}"candidates":{}}})",
                     settings_text(role), definition.training_hash, to_text(keep.to_json()),
                     optional_keys, candidates);
}

/// The genome stays text: it may be most of the outcome, and is seldom looked into.
Outcome outcome_in(const raw_json::Object& given, const Problem& problem) {
  Json json = Json::object();
  for (const auto& [key, value] : given.members()) {
    if (key != "genome") json[key] = parse_json(value, "the result");
  }
  Outcome outcome = Outcome::from(json);
  const auto* rewriting = problem.as<RewritesGenomes>();
  const std::string_view genome = given.find("genome").value_or("null");
  if (rewriting != nullptr && (outcome.fitness || genome != "null")) {
    rewriting->check_rewritten(genome);
    outcome.genome_text = genome;
  }
  return outcome;
}

BatchResult all_failed(std::size_t size, const std::string& error) {
  return {.outcomes = std::vector(size, Outcome::failure(error))};
}

/// Whatever `read` throws fails all candidates.
BatchResult checked_result(const wire::TaskStatus& ended, std::size_t size, const auto& read) try {
  BatchResult result = read();
  if (result.outcomes.size() != size)
    throw Error("it has {} outcomes for {} candidates", result.outcomes.size(), size);
  return result;
} catch (const std::exception& error) {
  return all_failed(size, fmt::format("the evaluator answered {:.200}, which makes no sense: {}",
                                      ended.outcome, error.what()));
}

}  // namespace

std::string version_needed_by(const Problem& problem) {
  return problem.as<RunsProgram>() != nullptr ? "" : std::string(version);
}

bool awaits_timing(const Batch& batch, const Problem& problem) {
  return timing_of(problem) && !batch.candidates.front().latency_ms;
}

wire::TaskSpec task_for(const Batch& batch, const OpenedStudy& study, const Roles::Entry& role,
                        const KeepRule& keep) {
  const Definition& definition = study.definition;
  const Problem& problem = *role.problem;
  const Candidate& first = batch.candidates.front();
  wire::TaskSpec task{.type = definition.problem.name,
                      .payload = {},
                      .key = batch.key,
                      .timeout = Seconds(60 * study.timeout_minutes)};
  const WorkerNeeds needs = worker_needs_of(problem);
  task.needs.version = version_needed_by(problem);
  if (const auto timing = timing_of(problem); timing && !first.latency_ms) {
    task.type = timing->type;
    task.payload = to_text(problem.as<Timed>()->timing_payload(first.genome));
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
  if (!first.start.empty()) task.blobs.push_back(first.start);
  return task;
}

wire::TaskSpec trials_task_for(const Batch& batch, const OpenedStudy& study,
                               const Roles::Entry& role, const control::Pedigree& pedigree) {
  wire::TaskSpec task{
      .type = study.definition.problem_kind().trials_type.value_or(""),
      .payload = fmt::format(R"({{"settings":{},"first_ticket":{},"count":{},"pedigree":{}}})",
                             to_text(role.settings), batch.candidates.front().ticket,
                             batch.candidates.size(), pedigree.text()),
      .key = batch.key,
      .timeout = Seconds(60 * study.timeout_minutes)};
  task.needs.version = version_needed_by(*role.problem);
  if (!pedigree.blob().empty()) task.blobs.push_back(pedigree.start().pools);
  return task;
}

std::optional<Outcome> take_timing(Candidate& candidate, const wire::TaskStatus& ended,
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
  if (latency <= limit) {
    candidate.latency_ms = latency;
  } else if (auto smaller = problem.as<Timed>()->shrink(candidate.genome, 0.8 * limit / latency)) {
    candidate.genome = std::move(*smaller);
    candidate.genome_text = to_text(candidate.genome);
  } else {
    return Outcome::failure(fmt::format(
        "even at its narrowest it takes {:.3g} ms, over the limit of {} ms, so it was not trained",
        latency, limit));
  }
  return std::nullopt;
}

BatchResult result_of(const wire::TaskStatus& ended, std::size_t size, const Problem& problem) {
  if (ended.state != wire::State::done) return all_failed(size, ended.outcome);
  return checked_result(ended, size, [&]() -> BatchResult {
    if (const auto* program = problem.as<RunsProgram>())
      return {.outcomes = {program->outcome_of(ended.outcome)}};
    const raw_json::Object given(ended.outcome);
    BatchResult result{.outcomes = {}, .seconds = given.number("seconds", -HUGE_VAL, HUGE_VAL)};
    for (const raw_json::Object& outcome : raw_json::objects(given.at("outcomes"), wire::max_batch))
      result.outcomes.push_back(outcome_in(outcome, problem));
    return result;
  });
}

BatchResult result_of_trials(const wire::TaskStatus& ended, std::size_t size) {
  return checked_result(ended, size, [&] {
    const Json given = parse_json(ended.outcome, "the result");
    const auto columns = control::OutcomeColumns::from(given);
    BatchResult result{
        .outcomes = {}, .seconds = given.at("seconds").get<double>(), .columns = ended.outcome};
    result.outcomes.reserve(size);
    for (double best = -HUGE_VAL; const double fitness : columns.fitness) {
      if (std::isfinite(fitness) && fitness <= best) {
        result.outcomes.push_back({.fitness = fitness, .metrics = nullptr});
      } else {
        result.outcomes.push_back(columns.at(result.outcomes.size()));
        best = result.outcomes.back().fitness.value_or(best);
      }
    }
    return result;
  });
}

void add_details(Outcome& failure, const wire::TaskStatus& ended) {
  const auto [worker, printed] = wire::RunDetails::from_text(ended.details);
  failure.worker = worker;
  if (!printed.empty()) failure.error += "\nThe end of its stderr:\n" + printed;
}

}  // namespace brood::producer
