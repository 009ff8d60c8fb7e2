// `brood router`, `brood status` and `brood health`.
#include "cli/commands.hpp"
#include "common/log.hpp"
#include "router/router.hpp"
#include "router/status_text.hpp"

namespace brood::cli {
namespace {

struct RouterFlags {
  router::RouterOptions options;
  fs::path token_file;
};

void declare_router(CLI::App& command, RouterFlags& flags) {
  auto& [server, broker, store] = flags.options;
  add_listening_flags(command, server);
  add_seconds_flag(command, "--heartbeat-timeout", broker.rules.heartbeat_timeout,
                   "Seconds of silence after which a task goes to another worker");
  command
      .add_option("--store", store,
                  "An SQLite file, or a postgresql:// URL that several routers may share")
      ->type_name("FILE|URL");
  add_token_flag(command, flags.token_file);
  add_seconds_flag(command, "--retention", broker.retention,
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
  add_seconds_flag(command, "--client-timeout", server.client_timeout,
                   "Seconds that a client may take over a header, or over 64 KiB of a body");
}

void run_router(RouterFlags& flags) {
  flags.options.server.token = http::load_token(flags.token_file);
  const std::stop_token stop = stop_on_signals();
  router::Router router(flags.options);
  log::info("router: {}", router.server().url());
  router.run(stop);
}

constexpr Seconds patience{10};

struct StatusFlags {
  AddressFlags address;
  bool json = false;
};

void declare_status(CLI::App& command, StatusFlags& flags) {
  flags.address.declare(command);
  command.add_flag("--json", flags.json, "Print JSON");
}

void run_status(StatusFlags& flags) {
  RouterClient router(flags.address.routers(), {}, patience);
  const std::vector<wire::QueueStatus> queues = router.queues();
  const std::vector<wire::WorkerStatus> workers = router.workers();
  print(flags.json ? fmt::format("{{\"queues\":{},\"workers\":{}}}\n", wire::write_all(queues),
                                 wire::write_all(workers))
                   : router::status_text(queues, workers));
}

struct HealthFlags {
  AddressFlags address;
  std::string worker;
  bool only_live = false;
};

void declare_health(CLI::App& command, HealthFlags& flags) {
  flags.address.declare(command);
  command.add_option("--worker", flags.worker, "Also require a worker of this name at the router");
  command.add_flag("--live", flags.only_live, "Ask only if it answers, not if its store works");
}

void require_readiness(RouterClient& server) {
  try {
    server.get("/readyz");
  } catch (const Error& error) {
    // Anything else comes from a dashboard, which has no such route.
    if (is_transient(error)) throw Error("the router lives, but is not ready: {}", error.what());
  }
}

void require_worker(RouterClient& router, const std::string& name) {
  const auto has_name = [&](const wire::WorkerStatus& worker) { return worker.offer.name == name; };
  if (std::ranges::none_of(router.workers(), has_name))
    throw Error("the router has no worker named {}", name);
}

void run_health(HealthFlags& flags) {
  RouterClient server(flags.address.routers(), {}, patience);
  const std::string answer = server.get("/healthz");
  if (!flags.only_live) require_readiness(server);
  if (!flags.worker.empty()) require_worker(server, flags.worker);
  print(answer);
}

}  // namespace

void add_router_commands(CLI::App& app) {
  add_command(app, "router", declare_router, run_router);
  add_command(app, "status", declare_status, run_status);
  add_command(app, "health", declare_health, run_health);
}

}  // namespace brood::cli
