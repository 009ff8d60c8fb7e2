// What `--help` prints: the commands by job, and a screen for each, with an example first.
#pragma once

#include <CLI/CLI.hpp>

namespace brood::cli {

/// Call it before any command is added.
void use_own_help(CLI::App& app);

}  // namespace brood::cli
