#include "cli/join_command.hpp"

#include "common/shell_word.hpp"
#include "producer/study/formats/task_format.hpp"
#include "tasks/contract/families/tunable.hpp"

namespace brood::cli {
namespace {

std::string worker_command(const std::string& url, std::string_view token) {
  return fmt::format("{}brood worker {}",
                     token.empty() ? "" : fmt::format("BROOD_TOKEN={} ", token), shell_word(url));
}

/// Quoted even where a shell does not need that, as the user puts in a command with spaces.
std::string program_word(const std::string& run) {
  const std::string word = shell_word(run);
  return word == run ? "'" + run + "'" : word;
}

}  // namespace

std::string join_command(const std::string& url, std::string_view token,
                         const producer::Definition& study, const ProgramFlags& programs) {
  std::string flags;
  for (const std::string& run : programs.runs) flags += " --run " + program_word(run);
  for (const std::string& run : programs.runs_with_flags)
    flags += " --run-with-flags " + program_word(run);
  const Roles roles = study.make_roles();
  if (const auto* simulated = roles.main().problem->as<SimulatedProblem>()) {
    flags += fmt::format(
        " {} --simulator {}", shell_word(simulated->task_type()),
        program_word(programs.simulator.empty() ? "YOUR_SIMULATOR" : programs.simulator));
  }
  if (flags.empty() && roles.main().problem->as<TunableProblem>() != nullptr)
    flags = " --run " + program_word(producer::task_types_of(study).front() + "=YOUR_PROGRAM");
  return worker_command(url, token) + flags;
}

std::string join_command(const std::string& url, std::string_view token, const std::string& type) {
  return fmt::format("{} {} --slots 1", worker_command(url, token), shell_word(type));
}

}  // namespace brood::cli
