// `brood serve`: one address for all of a lab's studies.
#include <boost/algorithm/string/replace.hpp>

#include "cli/join_command.hpp"
#include "cli/local_cluster.hpp"
#include "cli/study_flags.hpp"
#include "common/log.hpp"
#include "producer/lab/lab_api.hpp"
#include "web/pages.hpp"

namespace brood::cli {
namespace {

struct ServeFlags {
  fs::path folder;
  fs::path data_root;
  AddressFlags address;
  std::string join_url;
  http::ServerOptions server{.port = 8081};
  std::uint16_t router_port = 0;
  worker::WorkerOptions worker;
  const CLI::Option* workers = nullptr;
  ProgramFlags programs;
  std::uint64_t upload_mb = 4096;
  producer::UnpackingLimits unpacking;
  std::string study_name;
  StudyFlags study;
  std::vector<CLI::Option*> study_options;
};

void declare_study(CLI::App& command, ServeFlags& flags) {
  command.option_defaults()->group("One study to run at once");
  CLI::Option* name =
      command.add_option("--study", flags.study_name, "Its name. Its routes are also at /v1")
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
  command.add_option("DIR", flags.folder, "The folder of studies")->required()->default_str("");
  command.add_option("--data-root", flags.data_root, "New studies may take the data below it")
      ->default_str("");
  add_listening_flags(command, flags.server);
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
  command.add_option("--join-url", flags.join_url, "As for brood producer")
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
  command.add_option("--max-unpacked-mb", flags.unpacking.megabytes, "Of an archive, unpacked")
      ->check(within(1, 1e7));
  command.add_option("--max-entries", flags.unpacking.entries, "Of an archive")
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
  return arguments;
}

void serve_lab(ServeFlags& flags, const producer::LabFolder& folder, const Routers& router,
               producer::Dashboard& dashboard, const std::stop_token& stop) {
  Command command{this_program(), "producer", router.urls(), "--join-url=" + flags.join_url};
  if (!flags.address.ca_file.empty())
    command.push_back("--ca-file=" + flags.address.ca_file.string());
  producer::Lab lab(folder, command);
  if (!flags.study_name.empty()) lab.require(flags.study_name, study_arguments(flags));
  const producer::DataPlaces data(folder, flags.data_root, flags.unpacking);
  const std::jthread supervision([&](const std::stop_token& own) { lab.run(own); });
  log::info("dashboard: {}", public_url(flags.server.host, dashboard.server().port()));
  producer::LabApi(folder, lab, data, router, flags.study_name).serve(dashboard, stop);
}

void run_serve(ServeFlags& flags) {
  const bool has_own_router = flags.address.urls.empty();
  http::ServerOptions& server = flags.server;
  server.token = has_own_router ? http::load_token(flags.address.token_file)
                                : flags.address.routers().endpoints.front().token;
  server.max_upload_bytes = flags.upload_mb << 20;
  if (!has_own_router && flags.workers->count() == 0) flags.worker.slots = 0;
  if (flags.worker.slots > 0) flags.worker.programs = flags.programs.programs({});
  flags.worker.gpu = flags.programs.engine.device != "cpu";
  // An address may hold the token, which other users could read in a child's command line.
  setenv("BROOD_TOKEN", server.token.c_str(), 1);

  const std::stop_token stop = stop_on_signals();
  http::Pages pages = web::pages();
  const std::string index =
      boost::replace_first_copy(std::string(pages.index), "<body", "<body data-lab");
  pages.index = index;
  producer::Dashboard dashboard(server, pages);
  const producer::LabFolder folder(flags.folder);
  std::optional<LocalCluster> cluster;
  if (has_own_router) {
    cluster.emplace(
        folder.scratch() / "cluster",
        http::ServerOptions{.host = server.host, .port = flags.router_port, .token = server.token},
        flags.worker);
    if (flags.join_url.empty()) flags.join_url = public_url(server.host, cluster->port());
    log::info("router: {}", public_url(server.host, cluster->port()));
  } else {
    cluster.emplace(folder.scratch() / "cluster", flags.address.routers(), flags.worker);
    if (flags.join_url.empty()) flags.join_url = cluster->router().urls();
  }
  cluster->run(
      [&](const std::stop_token& ending) {
        serve_lab(flags, folder, cluster->router(), dashboard, ending);
      },
      stop);
}

}  // namespace

void add_serve_command(CLI::App& app) {
  add_command(app, "serve", "Run all of a lab's studies, from the browser or by REST",
              declare_serve, run_serve);
}

}  // namespace brood::cli
