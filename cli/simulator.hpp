// The flag `--simulator`, for the commands that run studies and for workers.
#pragma once

#include "cli/study_flags.hpp"
#include "tasks/control/controller/controller.hpp"
#include "worker/program.hpp"

namespace brood::cli {

void add_simulator_flag(CLI::App& command, std::string& simulator);

/// The evaluator that runs `simulator`. With no simulator there is none, and it throws `Misuse` if
/// one of the task `types` needs one.
worker::Programs simulator_programs(const std::string& simulator,
                                    const std::vector<std::string>& types);

/// Whether the flags leave the problem open, so that `--simulator` chooses it.
bool names_no_problem(const StudyFlags& study);

/// `simulator` may be empty.
producer::OpenedStudy open_with_simulator(StudyFlags& study, const std::string& simulator);

}  // namespace brood::cli
