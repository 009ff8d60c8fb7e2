// `brood search`, `demo`, `producer` and `show`.
#include <iostream>

#include "cli/commands.hpp"
#include "cli/demo_picture.hpp"
#include "cli/join_command.hpp"
#include "cli/local_cluster.hpp"
#include "cli/simulator.hpp"
#include "cli/study_flags.hpp"
#include "common/crypto.hpp"
#include "common/log.hpp"
#include "common/stopping.hpp"
#include "producer/api/producer.hpp"
#include "producer/lab/served_study.hpp"
#include "producer/open/path_kind.hpp"
#include "producer/open/simulator.hpp"
#include "producer/study/slot_needs.hpp"
#include "web/pages.hpp"

namespace brood::cli {
namespace {

struct SearchFlags {
  StudyFlags study;
  ProgramFlags programs;
  worker::WorkerOptions worker;
  http::ServerOptions dashboard;
  const CLI::Option* workers = nullptr;
  const CLI::Option* host = nullptr;
  std::uint16_t router_port = 0;
  fs::path token_file;
};

void declare_local_search(CLI::App& command, SearchFlags& flags) {
  flags.study.declare(command);
  flags.workers = command
                      .add_option("--workers", flags.worker.slots,
                                  "Slots on this machine; 0 leaves all work to others")
                      ->check(within(0, 4096));
  add_listening_flags(command, flags.dashboard);
  flags.host = command.get_option("--host");
  command.add_option("--router-port", flags.router_port,
                     "The port for workers; 0 takes a free one");
  add_token_flag(command, flags.token_file);
  flags.programs.declare(command);
}

void declare_search(CLI::App& command, SearchFlags& flags) {
  command
      .add_option("DATA|STUDY.json", flags.study.source,
                  "Data, a study file, or DiTEF's state folder")
      ->default_str("");
  declare_local_search(command, flags);
}

/// Gives the study's folder.
fs::path search_locally(SearchFlags& flags) {
  http::ServerOptions& server = flags.dashboard;
  server.token = http::load_token(flags.token_file);
  const bool makes_token = server.token.empty() && flags.host->count() > 0;
  if (makes_token) server.token = random_hex(16);
  if (flags.worker.slots > 0) flags.study.flags.local_programs = flags.programs.names();
  producer::OpenedStudy opened = open_with_simulator(flags.study, flags.programs.simulator);
  const producer::SlotNeeds needs = producer::SlotNeeds::of(opened.definition);
  if (flags.workers->count() == 0)
    flags.worker.slots = std::max(1, flags.worker.slots / needs.cores);
  if (opened.is_by_hand) flags.worker.slots = 0;
  flags.worker.cores = std::max(flags.worker.cores, needs.cores);
  if (flags.worker.slots > 0) flags.worker.programs = flags.programs.programs(needs.types);
  flags.worker.gpu = flags.programs.engine.device != "cpu";

  const std::stop_token stop = stop_on_signals();
  // All that may refuse to start comes before the study, which is the first to leave files.
  fs::path folder = opened.folder().path;
  const auto dashboard = producer::Dashboard::for_study(folder, server, web::pages());
  LocalCluster cluster(folder / ".brood-scratch",
                       {.host = server.host, .port = flags.router_port, .token = server.token},
                       flags.worker);
  const std::string url = public_url(server.host, cluster.port());
  producer::Producer running(
      std::move(opened), cluster.router(), *dashboard, [&](const producer::Definition& definition) {
        return join_command(url, hidden(server.token), definition, flags.programs);
      });
  running.announce(public_url(server.host, dashboard->server().port()));
  const producer::Study& study = running.study();
  const std::string_view token =
      makes_token ? std::string_view(server.token) : hidden(server.token);
  if (!study.is_by_hand())
    log::info("add a worker: {}", join_command(url, token, study.definition(), flags.programs));
  if (study.is_by_hand() && makes_token) log::info("its token: {}", token);
  if (needs.type_for_robot) {
    log::info("nothing is trained until it is timed: {}",
              join_command(url, token, *needs.type_for_robot));
    log::info("run that on the robot, or anywhere with --compile-c and --run-c added");
  }
  cluster.run([&](const std::stop_token& ending) { running.run(ending); }, stop);
  running.report(std::cout, flags.study.json);
  return folder;
}

void run_search(SearchFlags& flags) {
  const StudyFlags& study = flags.study;
  const producer::StudyRequest& given = study.flags;
  const bool needs_data =
      !given.problem_flag ||
      find_kind(problem_kinds(), *given.problem_flag, "problem").load_data != nullptr;
  if (needs_data && flags.programs.simulator.empty() && study.source.empty() &&
      given.data.empty() && given.from.empty() && !study.resumes())
    throw Misuse("search needs data or a study file; brood demo needs neither");
  search_locally(flags);
}

void run_demo(SearchFlags& flags) {
  if (auto& stop = flags.study.flags.stop; stop.empty()) stop.minutes = 2;
  const Json& settings = flags.study.flags.setting_flags;
  if (!settings.contains("role") && !settings.contains("ball_class"))
    flags.study.demo_problem = "frame_detector";
  const fs::path folder = search_locally(flags);
  if (flags.study.json) return;
  if (const auto picture = draw_demo_picture(folder))
    print(fmt::format("\nSee what it finds in four new frames: {}\n", picture->string()));
  print(
      "\nWith your own labelled data in frames/:\n"
      "  brood search frames --minutes 10 --out study\n"
      "  brood export study finder.c\n");
}

struct ProducerFlags {
  AddressFlags address;
  StudyFlags study;
  http::ServerOptions dashboard{.port = 8081};
  std::string join_url;
  std::string served;
  ProgramFlags programs;  // It has only the simulator.
};

void declare_producer(CLI::App& command, ProducerFlags& flags) {
  flags.address.declare(command);
  command
      .add_option("DATA|STUDY.json", flags.study.source,
                  "Data or a study file; the default is the study in --out, or the demo")
      ->default_str("");
  flags.study.declare(command);
  add_simulator_flag(command, flags.programs.simulator);
  add_listening_flags(command, flags.dashboard);
  command
      .add_option("--join-url", flags.join_url,
                  "The router's address for other machines, if not ROUTER_URL. In "
                  "http://HOST:8080, HOST is the name by which the dashboard was opened")
      ->envname("BROOD_JOIN_URL");
  command.add_option("--served", flags.served)->group("");
}

void run_producer(ProducerFlags& flags) {
  const Routers router = flags.address.routers();
  const std::string& token = flags.dashboard.token = router.endpoints.front().token;
  const std::string url = flags.join_url.empty() ? router.urls() : flags.join_url;
  const auto join_line = [&](const producer::Definition& definition) {
    return join_command(url, hidden(token), definition, flags.programs);
  };
  flags.study.flags.other_simulator = producer::simulator_of_workers(router);
  if (!flags.served.empty()) {
    return producer::run_served({.flag = flags.served,
                                 .folder = flags.study.flags.out,
                                 .open = [&] { return flags.study.open(); },
                                 .router = router,
                                 .join_command = join_line,
                                 .pages = web::pages()});
  }
  producer::OpenedStudy opened = open_with_simulator(flags.study, flags.programs.simulator);
  const std::stop_token stop = stop_on_signals();
  const auto dashboard =
      producer::Dashboard::for_study(opened.folder().path, flags.dashboard, web::pages());
  producer::Producer running(std::move(opened), router, *dashboard, join_line);
  running.announce(public_url(flags.dashboard.host, dashboard->server().port()));
  running.run(stop);
  running.report(std::cout, flags.study.json);
}

struct ShowFlags {
  fs::path folder;
  http::ServerOptions dashboard;
  fs::path token_file;
};

void declare_show(CLI::App& command, ShowFlags& flags) {
  command.add_option("DIR", flags.folder, "A study's folder")->required()->default_str("");
  add_listening_flags(command, flags.dashboard);
  add_token_flag(command, flags.token_file);
}

void run_show(ShowFlags& flags) {
  flags.dashboard.token = http::load_token(flags.token_file);
  producer::require_kind(flags.folder, {PathKind::study_folder}, "show takes a study's folder");
  producer::Api api({flags.folder}, std::nullopt);
  const std::stop_token stop = stop_on_signals();
  const auto dashboard =
      producer::Dashboard::for_study(flags.folder, flags.dashboard, web::pages());
  const std::jthread serving = dashboard->serve(api);
  log::info("dashboard: {}", public_url(flags.dashboard.host, dashboard->server().port()));
  wait_for_stop(stop);
}

}  // namespace

void add_study_commands(CLI::App& app) {
  add_command(app, "search", declare_search, run_search);
  add_command(app, "demo", declare_local_search, run_demo);
  add_command(app, "producer", declare_producer, run_producer);
  add_command(app, "show", declare_show, run_show);
}

}  // namespace brood::cli
