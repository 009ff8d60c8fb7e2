// `brood train`, `predict` and `evaluate`, which `brood-torch` runs.
#pragma once

#include "cli/program.hpp"

namespace brood::cli {

void add_model_commands(CLI::App& app);
void add_train_command(CLI::App& app);

}  // namespace brood::cli
