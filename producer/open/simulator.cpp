#include "producer/open/simulator.hpp"

#include "common/retry.hpp"
#include "common/version.hpp"
#include "producer/study/formats/episodes.hpp"

namespace brood::producer {
namespace {

/// Of a budget of steps.
constexpr std::int64_t survey_divisor = 50;

/// Throws `Misuse` for a simulator that the problem has no use for.
bool has_simulator(const Definition& definition, const StudyRequest& request) {
  // A problem with data cannot be made before that is loaded.
  const bool is_simulated =
      definition.problem_kind().load_data == nullptr &&
      definition.make_roles().main().problem->as<SimulatedProblem>() != nullptr;
  if (request.own_simulator && !is_simulated)
    throw Misuse("--simulator does not apply to the problem {}", definition.problem.name);
  return is_simulated;
}

}  // namespace

AskSimulator simulator_of_workers(Routers router) {
  return [router = std::move(router)](const std::string& type, const Json& payload) {
    log::info("waiting for a worker of the type {}, to describe its --simulator", type);
    const wire::TaskSpec task{.type = type,
                              .payload = to_text(payload),
                              .max_attempts = 2,
                              .needs = {.version = std::string(version)}};
    RouterClient client(router);
    Outage outage;
    std::vector<std::string> ids;
    RouterClient::Outcomes outcomes;
    while (outcomes.ended.empty()) {
      outage.retry({}, [&] {
        if (ids.empty() || !std::exchange(outcomes.unknown, {}).empty())
          ids = client.submit({task});
        outcomes = client.outcomes(ids, Seconds(10));
      });
    }
    const wire::TaskStatus& ended = outcomes.ended.front();
    if (ended.state != wire::State::done) throw Error("{}", ended.outcome);
    return parse_json(ended.outcome, "the survey");
  };
}

void add_survey(Definition& definition, const StudyRequest& request, const Json& earlier) {
  if (!has_simulator(definition, request)) return;
  // Inherited genomes mean the same only under the same scaling.
  if (earlier.contains(survey_key)) {
    definition.data_summary[survey_key] = earlier.at(survey_key);
    definition.data_summary[survey_key]["steps"] = 0;
    return require_same_simulator(definition, request);
  }
  const AskSimulator& ask = request.own_simulator ? request.own_simulator : request.other_simulator;
  if (!ask) throw Misuse("the problem {} needs --simulator COMMAND", definition.problem.name);
  definition.data_summary[survey_key] =
      ask(task_types_of(definition).front(),
          SurveyPayload{.settings = definition.problem.settings,
                        .seed = definition.seed,
                        .most_steps = request.stop.steps.value_or(INT64_MAX) / survey_divisor});
}

void require_same_simulator(const Definition& stored, const StudyRequest& request) {
  if (!request.own_simulator || !has_simulator(stored, request)) return;
  // An evaluator compares its simulator with the survey, even for a task with no episodes.
  const wire::TaskSpec task = encode_episodes({}, stored, *stored.make_roles().main().problem);
  request.own_simulator(task.type, Json::parse(task.payload));
}

}  // namespace brood::producer
