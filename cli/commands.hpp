// The commands of `brood`, and the wiring that several of them share.
#pragma once

#include "cli/program.hpp"
#include "common/http/server.hpp"
#include "common/torch_program.hpp"
#include "worker/worker.hpp"

namespace brood::cli {

void add_study_commands(CLI::App& app);
void add_data_command(CLI::App& app);
void add_failure_command(CLI::App& app);
void add_file_commands(CLI::App& app);
void add_router_commands(CLI::App& app);
void add_serve_command(CLI::App& app);
void add_simulate_command(CLI::App& app);
void add_timing_command(CLI::App& app);
void add_trial_commands(CLI::App& app);
void add_worker_command(CLI::App& app);

/// Flags that say what a worker's slots run.
struct ProgramFlags {
  void declare(CLI::App& command);
  /// Those of `--run`, and the built-in ones of `types`: all of them if that is empty.
  worker::Programs programs(const std::vector<std::string>& types) const;
  /// The names of the programs of `--run`, by their types.
  std::map<std::string, std::string> names() const;

  std::vector<std::string> runs;
  std::vector<std::string> runs_with_flags;
  std::string simulator;  // Empty if there is none.
  nn::EngineChoice engine;
};

/// The argument and flags that say how to reach a router.
struct AddressFlags {
  void declare(CLI::App& command);
  Routers routers() const;

  std::string urls;
  fs::path token_file;
  fs::path ca_file;
};

void add_token_flag(CLI::App& command, fs::path& token_file);
void add_seconds_flag(CLI::App& command, const std::string& name, Seconds& value,
                      const std::string& help);
/// Where other machines find a server that listens on `host`.
std::string public_url(const std::string& host, std::uint16_t port);
void add_listening_flags(CLI::App& command, http::ServerOptions& server);

}  // namespace brood::cli
