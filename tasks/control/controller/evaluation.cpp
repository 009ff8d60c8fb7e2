#include <algorithm>

#include "tasks/contract/families/simulated.hpp"
#include "tasks/control/controller/controller.hpp"
#include "tasks/control/controller/networks.hpp"
#include "tasks/control/model.hpp"

namespace brood::controller {
namespace {

/// A self-test knows no study's limit, and the worker gives it two minutes.
constexpr Seconds self_test_timeout{100};
constexpr int first_stage_episodes = 8;

Policy policy_of(const control::Wiring& wiring, const Genome& genome) {
  const auto team = std::make_shared<const control::Team>(control::Team::from(genome, wiring));
  std::vector<float> zeros(std::reduce(team->hidden.begin(), team->hidden.end()));
  return [&wiring, team, state = std::move(zeros)](auto observation, auto outputs) mutable {
    control::act(wiring, *team, observation, state, outputs);
  };
}

/// By more than one standard error of the differences, seed by seed.
bool is_clearly_behind(std::vector<double> returns, const std::vector<double>& to_beat) {
  for (std::size_t i = 0; i < returns.size(); ++i) returns[i] -= to_beat.at(i);
  const auto [mean, error] = MeanReturn::of(returns);
  return mean + error < 0;
}

/// A contender's episodes double for as long as it keeps up with the champion.
int episodes_to_add(const EpisodesPayload::Entry& entry, const Episodes& so_far) {
  const auto done = static_cast<int>(so_far.returns.size());
  if (entry.to_beat.empty()) return entry.episodes - done;
  if (done > 0 && (!so_far.error.empty() || is_clearly_behind(so_far.returns, entry.to_beat)))
    return 0;
  return std::min(entry.episodes - done, std::max(first_stage_episodes, done));
}

void extend(Episodes& so_far, Episodes more) {
  so_far.returns.insert(so_far.returns.end(), more.returns.begin(), more.returns.end());
  so_far.steps += more.steps;
  if (so_far.error.empty()) so_far.error = std::move(more.error);
  if (so_far.recording.is_null()) so_far.recording = std::move(more.recording);
}

EpisodesResult result_of(const EpisodesPayload& payload, Simulator& simulator) {
  const Time start = Clock::now();
  const auto survey = payload.survey.get<Survey>();
  if (simulator.description() != survey.description) {
    throw Misuse("the study's results come from the simulator {}, so it takes none from {}",
                 survey.description.text(), simulator.description().text());
  }
  const std::size_t inputs = survey.description.observations;
  if (survey.centres.size() != inputs || survey.spreads.size() != inputs)
    throw Misuse("the survey must have a centre and a spread for each observation");
  const control::Wiring wiring = wiring_for(payload.settings, survey);
  std::vector<Episodes> outcomes(payload.entries.size());
  while (true) {
    std::vector<Series> stage;
    for (auto so_far = outcomes.begin(); const EpisodesPayload::Entry& entry : payload.entries) {
      stage.push_back({.policy = policy_of(wiring, entry.genome),
                       .first_seed = entry.first_seed + std::ssize(so_far->returns),
                       .episodes = episodes_to_add(entry, *so_far),
                       .records = entry.records && so_far->returns.empty()});
      ++so_far;
    }
    if (std::ranges::all_of(stage, [](const Series& series) { return series.episodes <= 0; }))
      return {.outcomes = std::move(outcomes), .seconds = since(start).count()};
    auto so_far = outcomes.begin();
    for (Episodes& more : run_episodes(simulator, stage, payload.settings.get<Limits>()))
      extend(*so_far++, std::move(more));
  }
}

class SimulatorEvaluation {
 public:
  explicit SimulatorEvaluation(Command command) : command_(std::move(command)) {}

  Json operator()(const Json& payload) {
    const Json settings = resolve(problem_kind().settings, payload.at("settings"));
    const Seconds timeout(settings.get<Limits>().simulator_timeout);
    // It is kept only if all goes well.
    std::shared_ptr<Simulator> simulator = std::exchange(simulator_, nullptr);
    if (!simulator) simulator = std::make_shared<Simulator>(command_, timeout);
    simulator->set_timeout(timeout);
    Json result = SurveyPayload::is_one(payload)
                      ? Json(Survey::of(*simulator, payload.get<SurveyPayload>()))
                      : Json(result_of(payload.get<EpisodesPayload>(), *simulator));
    simulator_ = std::move(simulator);
    return result;
  }

 private:
  Command command_;
  std::shared_ptr<Simulator> simulator_;
};

void require_fit(const RunnableModel& model, const Description& description) {
  const auto own = model.description.at("simulator").get<Description>();
  if (own.agents != description.agents || own.observations != description.observations ||
      own.choices != description.choices || own.low.size() != description.low.size()) {
    throw Misuse("{} is for the simulator {}, and this is {}", model.name, own.text(),
                 description.text());
  }
}

Policy policy_of(const RunnableModel& model) {
  RunnableModel::Tensors tensors(model.inputs.size());
  if (tensors.size() > 1) tensors[1].resize(model.inputs[1].at(0));
  // The second output is the next step's second input.
  return [&model, tensors](std::span<const float> observation, std::span<float> outputs) mutable {
    tensors.at(0).assign(observation.begin(), observation.end());
    tensors = model.run(std::move(tensors), 1);
    if (tensors.at(0).size() != outputs.size())
      throw Error("{} does not give the actions that its description says", model.name);
    std::ranges::copy(tensors[0], outputs.begin());
  };
}

}  // namespace

Evaluation evaluation(const Command& simulator) {
  return {.plain = SimulatorEvaluation(simulator),
          .self_test = [simulator] { const Simulator describes(simulator, self_test_timeout); }};
}

Findings evaluate(const RunnableModel& model, const Command& simulator, const Json& limits) {
  const std::string problem = problem_named_in(model.description);
  if (problem != problem_name)
    throw Misuse("{} is a model of {}, which acts in no simulator", model.name, problem);
  Json settings = model.description.at("limits");
  settings.update(limits);
  const auto checked_limits = resolve(problem_kind().settings, settings).get<Limits>();
  Simulator running(simulator, Seconds(checked_limits.simulator_timeout));
  require_fit(model, running.description());
  const Series test{
      .policy = policy_of(model), .first_seed = first_test_seed, .episodes = test_episodes};
  const Outcome outcome = run_episodes(running, {test}, checked_limits).front().outcome();
  if (!outcome.fitness) throw Error("{}", outcome.error);
  return {.json = outcome.metrics, .text = describe_test_return(outcome.metrics)};
}

}  // namespace brood::controller
