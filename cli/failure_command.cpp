// `brood show-failure`, which deploy/brood-service runs once a producer has failed.
#include "cli/commands.hpp"
#include "producer/api/failure_page.hpp"
#include "web/pages.hpp"

namespace brood::cli {
namespace {

struct FailureFlags {
  fs::path log;
  http::ServerOptions dashboard;
  fs::path token_file;
};

void declare_failure(CLI::App& command, FailureFlags& flags) {
  command.add_option("LOG", flags.log, "What the producer wrote to stderr")->required();
  add_listening_flags(command, flags.dashboard);
  add_token_flag(command, flags.token_file);
}

void run_failure(FailureFlags& flags) {
  flags.dashboard.token = http::load_token(flags.token_file);
  producer::serve_failure(read_file(flags.log), flags.dashboard, web::pages(), stop_on_signals());
}

}  // namespace

void add_failure_command(CLI::App& app) {
  add_command(app, "show-failure", declare_failure, run_failure).group("");
}

}  // namespace brood::cli
