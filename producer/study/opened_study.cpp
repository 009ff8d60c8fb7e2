#include "producer/study/opened_study.hpp"

#include <fmt/ranges.h>

#include "tasks/contract/families/simulated.hpp"

namespace brood::producer {

void require_fitting_target(const StopConditions& stop, const Definition& definition) {
  const Roles roles = definition.make_roles();
  const Problem& problem = *roles.main().problem;
  if (stop.value && problem.as<TunableProblem>() == nullptr)
    throw SettingError("value", fmt::format("is for a program of your own; {} stops at a fitness",
                                            definition.problem.name));
  if (stop.steps && problem.as<SimulatedProblem>() == nullptr)
    throw SettingError("steps",
                       fmt::format("are those of a --simulator, which the problem {} does not have",
                                   definition.problem.name));
  // The command that made an earlier study must still resume it.
  if (stop.fitness && minimises(problem) && definition.first_format >= 5)
    throw SettingError(
        "fitness",
        "cannot stop a study that minimises, as its fitness is the negated value; "
        R"(give the target as your program prints it, as in "stop": {"value": 0.01})");
}

void require_known_program(const Tally& tally, const std::string& program) {
  if (tally.programs.empty() || tally.programs.contains(program)) return;
  if (tally.steps) {
    throw Misuse(
        "this study's results come from the simulator {}, so it takes none from {}.\n"
        "If that simulator is for another study, give each study its own workers: \"workers\": "
        "\"NAME\" in its problem, and the type PROBLEM:NAME for those workers.\n"
        "If both simulate the same, confirm that with --accept-programs.",
        fmt::join(tally.programs, " and "), program);
  }
  throw Misuse(
      "this study's results come from the program {}, so it takes none from {}.\n"
      "If that program is for another study, give each study a type of its own: \"type\": \"NAME\" "
      "in its problem, and --run NAME=COMMAND for its workers.\n"
      "If both programs measure the same, confirm that with --accept-programs, or with "
      "\"accept_programs\": true in the study file.",
      fmt::join(tally.programs, " and "), program);
}

}  // namespace brood::producer
