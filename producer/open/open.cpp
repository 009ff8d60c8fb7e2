#include "producer/open/open.hpp"

#include <fmt/ranges.h>

#include "common/crypto.hpp"
#include "common/log.hpp"
#include "producer/open/earlier_study.hpp"
#include "producer/open/problem_choice.hpp"
#include "producer/open/simulator.hpp"
#include "producer/open/study_data.hpp"
#include "producer/store/reader.hpp"
#include "producer/study/formats/task_format.hpp"
#include "tasks/contract/families/convolutional.hpp"

namespace brood::producer {
namespace {

template <class Kind>
Choice completed(Choice choice, const std::vector<Kind>& kinds, std::string_view what) {
  try {
    choice.settings = resolve(find_kind(kinds, choice.name, what).settings, choice.settings);
  } catch (const SettingError& error) {
    throw Misuse("{} {}: {}", what, choice.name, error.what());
  }
  return choice;
}

/// The flag's name overrides the file's, and what neither says is as in `otherwise`.
Choice chosen(const std::optional<Choice>& in_file, const std::optional<std::string>& in_flag,
              const Choice& otherwise) {
  Choice choice = in_file.value_or(otherwise);
  if (in_flag && *in_flag != choice.name) {
    choice.name = *in_flag;
    if (!in_file) choice.settings = Json::object();
  }
  return choice;
}

Choice problem_for(const StudyRequest& request, const Choice& otherwise) {
  Choice problem = chosen(request.problem, request.problem_flag, otherwise);
  require_applicable(request.setting_flags, find_kind(problem_kinds(), problem.name, "problem"));
  problem.settings.update(request.setting_flags);
  return completed(std::move(problem), problem_kinds(), "problem");
}

Choice algorithm_for(const StudyRequest& request, const Choice& otherwise,
                     const ProblemKind& problem) {
  Choice algorithm = chosen(request.algorithm, request.algorithm_flag, otherwise);
  const AlgorithmKind& kind = find_kind(algorithm_kinds(), algorithm.name, "algorithm");
  for (const Setting& setting : kind.settings) {
    if (problem.algorithm_defaults.contains(setting.name))
      algorithm.settings.emplace(setting.name, problem.algorithm_defaults[setting.name]);
  }
  return completed(std::move(algorithm), algorithm_kinds(), "algorithm");
}

void require_same_name(const Choice& stored, const Choice& asked, std::string_view what,
                       const StudyFolder& folder) {
  if (stored.name != asked.name)
    refuse_other(folder, fmt::format("the {} {}, not {}", what, stored.name, asked.name));
}

void require_same_settings(const Choice& stored, const Choice& asked, const StudyFolder& folder) {
  std::vector<std::string> differences;
  for (const auto& [name, value] : asked.settings.items()) {
    const Json& before = stored.settings.at(name);
    if (before != value)
      differences.push_back(
          fmt::format("{} {:.300}, not {:.300}", name, to_text(before), to_text(value)));
  }
  if (!differences.empty()) refuse_other(folder, fmt::to_string(fmt::join(differences, ", and ")));
}

std::string describe(const StopConditions& stop) {
  std::vector<std::string> conditions;
  const Json given = stop.to_json();
  for (const auto& [name, limit] : given.items()) {
    if (!limit.is_null()) conditions.push_back(fmt::format("{} {}", name, limit.get<double>()));
  }
  return fmt::to_string(fmt::join(conditions, ", "));
}

/// For a resume that names no stop condition.
StopConditions kept_conditions(const Tally& tally, const StudyRequest& request) {
  if (request.is_one_step) return tally.stop;
  const StopConditions unmet = tally.unmet_conditions();
  if (!unmet.empty()) {
    log::info("it keeps the stop conditions that it has not yet met: {}", describe(unmet));
  } else if (!tally.stop.empty()) {
    log::info("it has met its stop conditions ({}), and now runs until Ctrl-C",
              describe(tally.stop));
  }
  return unmet;
}

void open_stored(OpenedStudy& study, const StudyRequest& request) {
  const StudyFolder& folder = study.folder();
  StudyReader reader(folder);
  Definition stored = reader.definition();
  stored.algorithm = algorithm_of(stored);
  require_same_name(stored.problem, chosen(request.problem, request.problem_flag, stored.problem),
                    "problem", folder);
  const Choice asked = problem_for(request, stored.problem);
  for (const char* limit : simulator_limits) {
    if (asked.settings.contains(limit)) stored.problem.settings[limit] = asked.settings[limit];
  }
  require_same_settings(stored.problem, asked, folder);
  require_same_simulator(stored, request);

  Definition& definition = study.definition = stored;
  definition.seed = request.seed.value_or(stored.seed);
  definition.algorithm = algorithm_for(request, stored.algorithm, stored.problem_kind());
  require_same_name(stored.algorithm, definition.algorithm, "algorithm", folder);
  const Roles roles = definition.make_roles();
  const bool can_be_steered = !algorithm_kind_of(definition).population_settings(roles).empty();
  if (!can_be_steered) require_same_settings(stored.algorithm, definition.algorithm, folder);

  const Tally tally = reader.tally();
  if (request.stop.empty()) study.stop = kept_conditions(tally, request);
  const auto program = request.local_programs.find(task_types_of(definition).front());
  if (program != request.local_programs.end() && !request.accepts_programs)
    require_known_program(tally, program->second);
  if (request.own_simulator && !request.accepts_programs)
    require_known_program(tally, request.simulator_name);

  reader.data();  // Refuses damaged files.
  if (!request.data.empty()) require_same_data(stored, request.data, *study.pending);
  if (!request.unlabelled.empty()) require_same_unlabelled_data(stored, request.unlabelled, folder);
}

/// Leaves out the genomes that are beyond the limits.
void admit_genomes(FirstPopulation& population, const Problem& problem) {
  const auto* importer = problem.as<ConvolutionalProblem>();
  if (importer == nullptr) throw Misuse("this problem takes no genomes from elsewhere");
  for (const auto& [file, foreign] : std::exchange(population.genomes, {})) {
    try {
      if (const auto genome = importer->admit(foreign)) population.genomes[file] = *genome;
    } catch (const Misuse& error) {
      throw Misuse("{}: {}", file, error.what());
    }
    if (!population.genomes.contains(file))
      log::warn("{} is left out: it is over the limit on cost, or unfit for this data", file);
  }
}

/// Leaves out those of roles that the study does not have.
std::vector<FirstPopulation> admitted(const std::vector<FirstPopulation>& offered,
                                      const Roles& roles) {
  std::vector<FirstPopulation> populations;
  for (FirstPopulation population : offered) {
    const Roles::Entry* role = roles.titled(population.role);
    if (role == nullptr) continue;
    if (roles.several()) population.settings["role"] = role->name;
    admit_genomes(population, *role->problem);
    populations.push_back(std::move(population));
  }
  if (populations.empty() && !offered.empty())
    throw Misuse("there is no population of the role {} to start with", roles.main().title);
  return populations;
}

void add_given_trials(OpenedStudy& study, const StudyRequest& request) {
  const Roles roles = study.definition.make_roles();
  const TunableProblem& problem = tunable_problem_of(study.definition, roles);
  if (!request.trials.empty())
    log::info("{}", admit_trials(problem.read_trials(request.trials), request.trials.string(),
                                 problem, study));
  for (const Json& parameters : request.to_try) {
    try {
      study.given_trials.push_back({problem.completed(parameters)});
    } catch (const Misuse& error) {
      throw Misuse("try: {}", error.what());
    }
  }
}

/// What `--from` names. Both are empty without that flag.
struct Ancestor {
  explicit Ancestor(const fs::path& from) {
    if (fs::is_regular_file(from)) {
      network = NetworkSource::read(from);
    } else if (!from.empty()) {
      study.emplace(StudyFolder{from});
    }
  }
  std::optional<Choice> problem() {
    if (network) return network->problem;
    return study ? std::optional(study->definition().problem) : std::nullopt;
  }

  std::optional<StudyReader> study;
  std::optional<NetworkSource> network;
};

void require_fitting_data(const StudyRequest& request, const ProblemKind& kind,
                          bool has_earlier_study) {
  const bool takes_data = kind.load_data != nullptr;
  const bool has_data = !request.data.empty();
  if (!takes_data && has_data) throw Misuse("the problem {} takes no data", kind.name);
  if (takes_data && !has_data && !has_earlier_study)
    throw Misuse("the problem {} needs data; pass --data", kind.name);
  if (request.keeps_data && (!has_earlier_study || !has_data))
    throw Misuse(
        "--keep-data needs --from with a study's folder, and new data to add to that study's");
  if (request.keeps_data && kind.mix_data == nullptr)
    throw Misuse("the problem {} cannot mix two sets of data", kind.name);
  if (!request.unlabelled.empty() && kind.unlabelled.add == nullptr)
    throw Misuse("--unlabelled does not apply to the problem {}, which learns only from labels",
                 kind.name);
}

/// What the request leaves open is as in the `earlier` study, or else the default.
Definition defined(const StudyRequest& request, Ancestor& ancestor) {
  const std::optional<Choice> before = ancestor.problem();
  Definition definition{.problem = before ? problem_for(request, *before) : problem_of(request),
                        .seed = request.seed.value_or(random_seed() % 1'000'000'000)};
  const ProblemKind& kind = definition.problem_kind();
  if (before && before->name != kind.name) {
    throw Misuse("{} is a study of {}, so one of {} cannot start from it", request.from.string(),
                 before->name, kind.name);
  }
  require_fitting_data(request, kind, ancestor.study.has_value());
  definition.algorithm =
      algorithm_for(request, {.name = kind.algorithm(definition.problem.settings)}, kind);
  return definition;
}

void open_new(OpenedStudy& study, const StudyRequest& request) {
  Ancestor ancestor(request.from);
  std::optional<StudyReader>& earlier = ancestor.study;
  const Definition& definition = study.definition = defined(request, ancestor);
  const ProblemKind& kind = definition.problem_kind();
  add_survey(study.definition, request, earlier ? earlier->definition().data_summary : Json());
  study.pending->begin_study();
  if (!request.data.empty()) {
    store_data(study, request.data, earlier && request.keeps_data ? &*earlier : nullptr);
  } else if (earlier && kind.load_data != nullptr) {
    copy_data(*earlier, study);
  }
  if (!request.unlabelled.empty()) store_unlabelled_data(study, request.unlabelled);
  // Settings can contradict each other, or the data.
  const Roles roles = definition.make_roles();
  study.beginning.populations = admitted(request.first_populations, roles);
  if (const auto* tunable = roles.main().problem->as<TunableProblem>();
      earlier && tunable != nullptr) {
    inherit_trials(*earlier, *tunable, study);
  } else if (earlier) {
    inherit_best(*earlier, roles, study);
  } else if (ancestor.network) {
    inherit_network(*ancestor.network, roles, study);
  }
  Search(definition, roles).start(study.beginning);
}

}  // namespace

Choice problem_of(const StudyRequest& request) {
  if (request.problem || request.problem_flag) return problem_for(request, {});
  const ProblemKind& suited = choose_problem(request.data, request.setting_flags);
  log::info("{}", describe_choice(suited));
  return problem_for(request, {.name = suited.name});
}

void check_new_study(const StudyRequest& request) {
  Ancestor ancestor(request.from);
  const Definition definition = defined(request, ancestor);
  if (definition.problem_kind().load_data != nullptr) return;
  const Roles roles = definition.make_roles();
  const Search refuses_unfit_algorithms(definition, roles);
  require_fitting_target(request.stop, definition);
}

OpenedStudy open_study(const StudyRequest& request) {
  for (const fs::path& path : {request.data, request.unlabelled}) {
    if (!path.empty() && !fs::exists(path)) throw Error("{} does not exist", path.string());
  }
  OpenedStudy study{.pending = std::make_unique<PendingFolder>(
                        request.out, Seconds(request.is_one_step ? 10 : 0)),
                    .stop = request.stop,
                    .timeout_minutes = request.timeout_minutes,
                    .is_by_hand = request.is_by_hand,
                    .accepts_programs = request.accepts_programs};
  study.is_new = !StudyReader::exists(study.folder());
  if (study.is_new) {
    open_new(study, request);
  } else {
    open_stored(study, request);
  }
  require_fitting_target(study.stop, study.definition);
  if (request.is_by_hand || !request.trials.empty() || !request.to_try.empty())
    add_given_trials(study, request);
  return study;
}

}  // namespace brood::producer
