#include "producer/study/formats/task_format.hpp"

#include "common/version.hpp"
#include "producer/study/formats/formats.hpp"

namespace brood::producer {
namespace {

BatchResult all_failed(const Batch& batch, const std::string& error) {
  return {.outcomes = std::vector(batch.candidates.size(), Outcome::failure(error))};
}

BatchResult checked_result(TaskFormat& format, Batch& batch, const wire::TaskStatus& done) try {
  return format.decode(batch, done);
} catch (const std::exception& error) {
  return all_failed(batch, fmt::format("the evaluator answered {:.200}, which makes no sense: {}",
                                       done.outcome, error.what()));
}

}  // namespace

BatchResult TaskFormat::failure(const Batch& batch, const wire::TaskStatus& failed) const {
  return all_failed(batch, failed.outcome);
}

std::unique_ptr<TaskFormat> choose_format(const FormatContext& study, const Algorithm& algorithm) {
  const Problem& problem = *study.roles.main().problem;
  if (const auto* tunable = problem.as<TunableProblem>()) return program_format(study, *tunable);
  auto genomes = study.contest ? episodes_format(study, *study.contest) : candidates_format(study);
  if (const auto* coevolution = dynamic_cast<const Coevolution*>(&algorithm))
    return teams_format(study, *coevolution, std::move(genomes));
  if (const auto limit = latency_limit_of(problem))
    return timed_format(study, *limit, std::move(genomes));
  return genomes;
}

BatchResult result_of(TaskFormat& format, Batch& batch, const wire::TaskStatus& ended) {
  if (ended.state == wire::State::cancelled) return {};
  BatchResult result = ended.state == wire::State::done ? checked_result(format, batch, ended)
                                                        : format.failure(batch, ended);
  for (Outcome& outcome : result.outcomes) {
    if (outcome.fitness) continue;
    const auto run = wire::RunDetails::from_text(ended.details);
    outcome.worker = run.worker;
    if (!run.printed.empty()) outcome.error += "\nThe end of its stderr:\n" + run.printed;
  }
  return result;
}

std::optional<std::string> program_behind(const wire::TaskStatus& ended) {
  std::string program = wire::RunDetails::from_text(ended.details).program;
  return program.empty() ? std::nullopt : std::optional(std::move(program));
}

std::string version_needed_by(const Problem& problem) {
  return problem.as<TunableProblem>() != nullptr ? "" : std::string(version);
}

std::vector<std::string> task_types_of(const Definition& definition) {
  const Roles roles = definition.make_roles();
  const Problem& problem = *roles.main().problem;
  if (const auto* simulated = problem.as<SimulatedProblem>()) return {simulated->task_type()};
  const auto* tunable = problem.as<TunableProblem>();
  std::vector types{tunable != nullptr ? tunable->task_type() : definition.problem.name};
  if (const auto limit = latency_limit_of(problem)) types.push_back(limit->task_type);
  return types;
}

}  // namespace brood::producer
