// Flags that give a problem's settings. Their types and help come from the problems' declarations.
#pragma once

#include <CLI/CLI.hpp>

#include "common/json.hpp"

namespace brood::cli {

/// Each flag, if it is given, puts its setting into `settings`.
void add_setting_flags(CLI::App& command, Json& settings,
                       std::initializer_list<std::string_view> names);

/// The flags on what the device that runs a model has: its memory, and integers.
void add_device_flags(CLI::App& command, Json& settings);

/// The flags that say how to read images.
void add_data_flags(CLI::App& command, Json& settings);

}  // namespace brood::cli
