// What both programs share: exit statuses and a few flags.
#pragma once

#include <CLI/CLI.hpp>
#include <optional>

#include "common/files.hpp"
#include "common/json.hpp"
#include "common/signals.hpp"
#include "nn/training/stock/engine.hpp"
#include "producer/open/path_kind.hpp"
#include "tasks/contract/model_use.hpp"

namespace brood::cli {

using producer::PathKind;

/// Parses, runs the chosen command and gives the exit status.
int run_program(int argc, char** argv, const std::function<void(CLI::App&)>& add_commands);

/// Adds a command whose flags fill a `Flags`, which `run` then gets. help.cpp says what it is for.
template <class Flags>
CLI::App& add_command(CLI::App& app, const std::string& name, void (*declare)(CLI::App&, Flags&),
                      void (*run)(Flags&)) {
  auto flags = std::make_shared<Flags>();
  CLI::App& command = *app.add_subcommand(name);
  declare(command, *flags);
  command.callback([flags, run] { run(*flags); });
  return command;
}

/// As `CLI::Range`, but it refuses NaN too.
CLI::Validator within(double low, double high);

void add_engine_flags(CLI::App& command, nn::EngineChoice& engine);

void print(std::string_view text);
void print_findings(const Findings& findings, bool as_json);

}  // namespace brood::cli
