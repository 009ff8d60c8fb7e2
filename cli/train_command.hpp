// `brood train`, for a detector or for a perceptron.
#pragma once

#include "cli/program.hpp"

namespace brood::cli {

void add_train_command(CLI::App& app);

}  // namespace brood::cli
