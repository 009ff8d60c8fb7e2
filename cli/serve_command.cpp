// `brood serve`: one address for all of a lab's studies.
#include "cli/commands.hpp"
#include "cli/local_cluster.hpp"
#include "cli/simulator.hpp"
#include "cli/study_flags.hpp"
#include "common/log.hpp"
#include "producer/lab/lab_server.hpp"
#include "web/pages.hpp"

namespace brood::cli {
namespace {

struct ServeFlags {
  producer::LabOptions lab;
  AddressFlags address;
  std::uint16_t router_port = 0;
  worker::WorkerOptions worker;
  const CLI::Option* workers = nullptr;
  ProgramFlags programs;
  std::uint64_t upload_mb = 4096;
  StudyFlags study;
  std::vector<CLI::Option*> study_options;
};

void declare_study(CLI::App& command, ServeFlags& flags) {
  command.option_defaults()->group("One study to run at once");
  CLI::Option* name =
      command.add_option("--study", flags.lab.study_name, "Its name. Its routes are also at /v1")
          ->type_name("NAME");
  const std::size_t others = command.get_options().size();
  command.add_option("DATA|STUDY.json", flags.study.source, "Its data or study file")
      ->default_str("");
  flags.study.declare(command);
  command.remove_option(command.get_option("--out"));
  const std::vector<CLI::Option*> all = command.get_options();
  flags.study_options.assign(all.begin() + static_cast<std::ptrdiff_t>(others), all.end());
  for (CLI::Option* option : flags.study_options) option->needs(name);
}

void declare_serve(CLI::App& command, ServeFlags& flags) {
  command.add_option("DIR", flags.lab.folder, "The folder of studies")->required()->default_str("");
  command.add_option("--data-root", flags.lab.data_root, "New studies may take the data below it")
      ->default_str("");
  add_listening_flags(command, flags.lab.server);
  add_token_flag(command, flags.address.token_file);
  CLI::Option* router = command
                            .add_option("--router", flags.address.urls,
                                        "Run on its workers, and not on a router of its own")
                            ->type_name("URL");
  command
      .add_option("--ca-file", flags.address.ca_file,
                  "For https: a private CA's certificate, in PEM")
      ->envname("BROOD_CA_FILE")
      ->default_str("");
  command.add_option("--join-url", flags.lab.join_url, "As for brood producer")
      ->envname("BROOD_JOIN_URL");
  command.add_option("--router-port", flags.router_port, "Of its own router; 0 takes a free one")
      ->excludes(router);
  flags.workers = command
                      .add_option("--workers", flags.worker.slots,
                                  "Slots on this machine; with --router the default is 0")
                      ->check(within(0, 4096));
  flags.programs.declare(command);
  command.add_option("--max-upload-mb", flags.upload_mb, "Of an archive, packed")
      ->check(within(1, 1e7));
  command.add_option("--max-unpacked-mb", flags.lab.unpacking.megabytes, "Of an archive, unpacked")
      ->check(within(1, 1e7));
  command.add_option("--max-entries", flags.lab.unpacking.entries, "Of an archive")
      ->check(within(1, 1e9));
  declare_study(command, flags);
}

/// The study's own flags, as they were typed.
Command study_arguments(const ServeFlags& flags) {
  Command arguments;
  for (const CLI::Option* option : flags.study_options) {
    for (const std::string& value : option->results()) {
      if (option->get_positional()) {
        arguments.push_back(value);
      } else {
        arguments.push_back(option->get_name() +
                            (option->get_items_expected_max() == 0 ? "" : '=' + value));
      }
    }
  }
  // The study's producer learns of the simulator from the workers.
  if (!flags.lab.study_name.empty() && !flags.programs.simulator.empty() &&
      names_no_problem(flags.study))
    arguments.push_back(fmt::format("--problem={}", controller::problem_name));
  return arguments;
}

void announce(const producer::LabServer& server, const std::string& host) {
  const std::string url = public_url(host, server.port());
  if (!server.has_own_token()) return log::info("dashboard: {}", url);
  log::info("scripts and workers need the token in {}", server.folder().token_file().string());
  log::info("dashboard: {}/?token={}", url, server.token());
}

void run_serve(ServeFlags& flags) {
  const bool has_own_router = flags.address.urls.empty();
  producer::LabOptions& lab = flags.lab;
  const std::string& host = lab.server.host;
  lab.server.token = has_own_router ? http::load_token(flags.address.token_file)
                                    : flags.address.routers().endpoints.front().token;
  lab.server.max_upload_bytes = flags.upload_mb << 20;
  lab.ca_file = flags.address.ca_file;
  lab.study_arguments = study_arguments(flags);
  if (!has_own_router && flags.workers->count() == 0) flags.worker.slots = 0;
  if (flags.worker.slots > 0) flags.worker.programs = flags.programs.programs({});
  flags.worker.gpu = flags.programs.engine.device != "cpu";

  const std::stop_token stop = stop_on_signals();
  producer::LabServer server(lab, web::pages());
  const fs::path scratch = server.folder().scratch() / "cluster";
  LocalCluster cluster =
      has_own_router
          ? LocalCluster(scratch,
                         http::ServerOptions{
                             .host = host, .port = flags.router_port, .token = server.token()},
                         flags.worker)
          : LocalCluster(scratch, flags.address.routers(), flags.worker);
  const std::string router_url =
      has_own_router ? public_url(host, cluster.port()) : cluster.router().urls();
  if (has_own_router) log::info("router: {}", router_url);
  announce(server, host);
  cluster.run(
      [&](const std::stop_token& ending) { server.run(cluster.router(), router_url, ending); },
      stop);
}

}  // namespace

void add_serve_command(CLI::App& app) { add_command(app, "serve", declare_serve, run_serve); }

}  // namespace brood::cli
