#include "cli/simulator.hpp"

#include <iostream>

#include "cli/commands.hpp"

namespace brood::cli {
namespace {

Command simulator_command(const std::string& simulator) {
  Command command = split_command(simulator);
  if (!can_run(command.front()))
    throw Misuse("--simulator: {} is no program that can be run", command.front());
  return command;
}

}  // namespace

void add_simulator_flag(CLI::App& command, std::string& simulator) {
  command.add_option("--simulator", simulator, "Your own program, for a controller to act in")
      ->type_name("COMMAND")
      ->default_str("");
}

worker::Programs simulator_programs(const std::string& simulator,
                                    const std::vector<std::string>& types) {
  if (!simulator.empty()) {
    return {{std::string(controller::problem_name),
             {.command = {this_program(), "simulate", "--", simulator},
              .is_built_in = true,
              .has_version = true,
              .name = worker::program_name(simulator_command(simulator))}}};
  }
  for (const std::string& type : types) {
    if (type.substr(0, type.find(':')) == controller::problem_name)
      throw Misuse("the slots of a {} need --simulator COMMAND", controller::problem_name);
  }
  return {};
}

bool names_no_problem(const StudyFlags& study) {
  return !study.flags.problem_flag && study.source.empty() && study.flags.from.empty();
}

producer::OpenedStudy open_with_simulator(StudyFlags& study, const std::string& simulator) {
  if (simulator.empty()) return study.open();
  const Command command = simulator_command(simulator);
  producer::StudyRequest& request = study.flags;
  if (names_no_problem(study)) request.problem_flag = controller::problem_name;
  request.simulator_name = worker::program_name(command);
  request.own_simulator = [command](const std::string&, const Json& payload) {
    return controller::evaluation(command).plain(payload);
  };
  return study.open();
}

void add_simulate_command(CLI::App& app) {
  const auto serve_tasks = [](const std::string& simulator) {
    std::ios::sync_with_stdio(false);
    Evaluations evaluations;
    add_evaluation(evaluations, controller::problem_kind(),
                   controller::evaluation(split_command(simulator)));
    serve(evaluations, std::cin, std::cout);
  };
  app.add_subcommand("simulate")
      ->group("")
      ->add_option_function<std::string>("COMMAND", serve_tasks);
}

}  // namespace brood::cli
