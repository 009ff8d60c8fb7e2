// `brood router`, `brood worker` and `brood status`.
#include <fmt/ranges.h>

#include <ranges>

#include "cli/commands.hpp"
#include "common/log.hpp"
#include "common/router_client.hpp"
#include "router/router.hpp"
#include "router/status_text.hpp"
#include "tasks/evaluation.hpp"
#include "tasks/problem.hpp"

namespace brood::cli {
namespace {

void add_seconds(CLI::App& command, const std::string& name, Seconds& value,
                 const std::string& help) {
  command
      .add_option_function<double>(
          name, [&value](double seconds) { value = Seconds(seconds); }, help)
      ->check(within(0.01, 1e9))
      ->default_str(fmt::to_string(value.count()));
}

struct RouterFlags {
  router::RouterOptions options;
  fs::path token_file;
};

void declare_router(CLI::App& command, RouterFlags& flags) {
  auto& [server, broker, store] = flags.options;
  add_listening_flags(command, server);
  add_seconds(command, "--heartbeat-timeout", broker.rules.heartbeat_timeout,
              "Seconds of silence after which a task goes to another worker");
  command.add_option("--store", store, "The SQLite file for tasks and results");
  add_token_flag(command, flags.token_file);
  add_seconds(command, "--retention", broker.retention,
              "Seconds for which ended tasks and unused blobs are kept");
  command
      .add_option("--max-lost-leases", broker.rules.max_lost_leases,
                  "A task fails once this many of its workers have gone silent")
      ->check(within(1, 1e6));
  command.add_option("--max-tasks", broker.max_tasks, "How many tasks may wait or run")
      ->check(within(1, 1e9));
  command
      .add_option("--max-connections", server.max_connections, "How many clients may be connected")
      ->check(within(1, 1e7));
  add_seconds(command, "--client-timeout", server.client_timeout,
              "Seconds that a client may take over a header, or over 64 KiB of a body");
}

void run_router(RouterFlags& flags) {
  if (flags.options.store.string().find("://") != std::string::npos)
    throw Misuse("--store takes the path of a SQLite file; this brood has no other store");
  flags.options.server.token = http::load_token(flags.token_file);
  const std::stop_token stop = stop_on_signals();
  router::Router router(flags.options);
  log::info("router: {}", router.server().url());
  router.run(stop);
}

struct WorkerFlags {
  std::string router;
  std::vector<std::string> types;
  ProgramFlags programs;
  worker::WorkerOptions options;
  fs::path token_file;
};

void declare_worker(CLI::App& command, WorkerFlags& flags) {
  worker::WorkerOptions& options = flags.options;
  command.add_option("ROUTER_URL", flags.router, "Such as http://lab-server:8080")->required();
  command
      .add_option("TYPE", flags.types, "The task types to take; the default is all that it can run")
      ->default_str("");
  command.add_option("--slots", options.slots, "How many tasks to run at once")
      ->check(within(1, 4096));
  flags.programs.declare(command);
  add_token_flag(command, flags.token_file);
  command.add_option("--name", options.name, "What to call it; the default is the host's name");
  command.add_option("--cores", options.cores, "The cores that it declares")
      ->check(within(1, 4096));
  command
      .add_option("--memory-mb", options.memory_mb,
                  "An evaluator's memory limit; 0 is a slot's share of the machine")
      ->check(within(0, 1e8));
  command.add_flag("--gpu", options.gpu, "Declare a GPU, as --device cuda does");
  command
      .add_option("--cache", options.cache, "The folder for blobs; the default is ~/.cache/brood")
      ->default_str("");
  command.add_option("--cache-mb", options.cache_mb, "How large the cache may grow")
      ->check(within(1, 1e8));
}

void run_worker(WorkerFlags& flags) {
  worker::WorkerOptions& options = flags.options;
  options.router = http::Endpoint::parse(flags.router, http::load_token(flags.token_file));
  options.programs = flags.programs.programs(flags.types);
  options.gpu = options.gpu || flags.programs.engine.device != "cpu";
  const std::stop_token stop = stop_on_signals();
  log::info("worker for {}, with {} slots for {}", options.router.url(), options.slots,
            fmt::join(std::views::keys(options.programs), ", "));
  worker::run_worker(options, stop);
}

struct StatusFlags {
  std::string router;
  fs::path token_file;
  bool json = false;
};

void declare_status(CLI::App& command, StatusFlags& flags) {
  command.add_option("ROUTER_URL", flags.router, "Such as http://lab-server:8080")->required();
  command.add_flag("--json", flags.json, "Print JSON");
  add_token_flag(command, flags.token_file);
}

void run_status(StatusFlags& flags) {
  RouterClient router(http::Endpoint::parse(flags.router, http::load_token(flags.token_file)), {},
                      Seconds(10));
  Json status = Json::parse(router.get("/v1/queues"));
  status.update(Json::parse(router.get("/v1/workers")));
  print(flags.json ? to_text(status) + '\n'
                   : router::status_text(status.at("queues"), status.at("workers")));
}

std::map<std::string, Command> built_in_programs(const nn::EngineChoice& engine) {
  std::map<std::string, Command> programs;
  for (const auto& [type, evaluation] : light_evaluations())
    programs[type] = {this_program(), "evaluate"};
  const Command torch{torch_program(), "evaluate",   "--engine", engine.stock ? "stock" : "fused",
                      "--device",      engine.device};
  // With no input it only checks the device, which must not first fail on a task.
  if (engine.device != "cpu") output_of(torch);
  if (!can_run(torch.front())) return programs;
  programs["latency"] = torch;
  for (const ProblemKind& kind : problem_kinds()) {
    if (kind.trains_networks) programs[kind.name] = torch;
  }
  return programs;
}

}  // namespace

fs::path this_program() { return fs::read_symlink("/proc/self/exe"); }

void ProgramFlags::declare(CLI::App& command) {
  command
      .add_option("--run", runs, "Evaluate tasks of a type with your own program; may be repeated")
      ->type_name("TYPE=COMMAND")
      ->allow_extra_args(false)
      ->default_str("");
  add_engine_flags(command, engine);
}

std::map<std::string, Command> ProgramFlags::programs(const std::vector<std::string>& types) const {
  std::map<std::string, Command> chosen;
  for (const std::string& run : runs) {
    const auto equals = run.find('=');
    const Command command =
        equals == std::string::npos ? Command() : split_command(run.substr(equals + 1));
    if (equals == 0 || command.empty()) throw Misuse("--run takes TYPE=COMMAND, not {}", run);
    if (!can_run(command.front()))
      throw Misuse("--run: {} is no program that can be run", command.front());
    if (!chosen.emplace(run.substr(0, equals), command).second)
      throw Misuse("--run names the type {} twice", run.substr(0, equals));
  }
  const auto built_in = built_in_programs(engine);
  if (types.empty()) chosen.insert(built_in.begin(), built_in.end());
  for (const std::string& type : types) {
    const auto found = built_in.find(type.substr(0, type.find(':')));
    if (found != built_in.end()) chosen.emplace(type, found->second);
    if (!chosen.contains(type)) {
      throw Misuse("no program here runs the type {0}; pass --run {0}=COMMAND, or name one of {1}",
                   type, fmt::join(std::views::keys(built_in), ", "));
    }
  }
  return chosen;
}

void add_token_flag(CLI::App& command, fs::path& token_file) {
  command
      .add_option("--token-file", token_file,
                  "A file that holds the token, in place of BROOD_TOKEN")
      ->default_str("");
}

void add_listening_flags(CLI::App& command, http::ServerOptions& server) {
  command.add_option("--host", server.host,
                     "The address to listen on. Beyond loopback, it takes a token");
  command.add_option("--port", server.port, "The port to listen on; 0 takes a free one");
}

void add_cluster_commands(CLI::App& app) {
  add_command(app, "router", "Keep the queues between producers and workers", declare_router,
              run_router);
  add_command(app, "worker", "Evaluate a router's tasks on this machine", declare_worker,
              run_worker);
  add_command(app, "status", "Show a router's queues and workers", declare_status, run_status);
}

}  // namespace brood::cli
