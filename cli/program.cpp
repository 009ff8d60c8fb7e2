#include "cli/program.hpp"

#include <poll.h>
#include <unistd.h>

#include <csignal>
#include <iostream>

#include "cli/help.hpp"
#include "common/log.hpp"
#include "common/temporary_root.hpp"
#include "common/version.hpp"

namespace brood::cli {
namespace {

int fail(int status, std::string_view message) {
  std::cerr << "brood: " << log::indented(message) << '\n';
  return status;
}

/// Whether stdout is a pipe or a terminal that was closed.
bool reader_has_left() {
  pollfd output{.fd = STDOUT_FILENO, .events = 0, .revents = 0};
  return poll(&output, 1, 0) > 0 && (output.revents & (POLLERR | POLLHUP)) != 0;
}

int run_command(int argc, char** argv, const std::function<void(CLI::App&)>& add_commands) {
  CLI::App app("", "brood");
  try {
    app.set_version_flag("--version", fmt::format("brood {}", version));
    app.require_subcommand(0, 1);
    use_own_help(app);
    app.option_defaults()->always_capture_default();
    add_commands(app);
    app.parse(argc, argv);
    if (app.get_subcommands().empty()) {
      std::cerr << "brood: name a command\n\n" << app.help();
      return 2;
    }
    return std::cout.flush() || reader_has_left()
               ? 0
               : fail(1, "cannot write to stdout: " + last_system_error());
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  } catch (const Misuse& error) {
    return fail(2, error.what());
  } catch (const std::exception& error) {
    return fail(1, error.what());
  }
}

}  // namespace

int run_program(int argc, char** argv, const std::function<void(CLI::App&)>& add_commands) {
  clean_up_on_signals({argv, static_cast<std::size_t>(argc)});
  // A closed pipe or a full disk is an error to report, not a reason to die.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  const int status = run_command(argc, argv, add_commands);
  remove_abandoned_roots();  // Children that had to be killed leave theirs.
  return status;
}

CLI::Validator within(double low, double high) {
  return {
      [=](const std::string& text) {
        double value = 0;
        const bool fits = CLI::detail::lexical_cast(text, value) && value >= low && value <= high;
        return fits ? "" : fmt::format("must be a number from {} to {}, not {}", low, high, text);
      },
      ""};
}

void add_engine_flags(CLI::App& command, nn::EngineChoice& engine) {
  command
      .add_option_function<std::string>(
          "--engine", [&engine](const std::string& name) { engine.stock = name == "stock"; },
          "Train with brood's fused kernels (the default), or with stock libtorch")
      ->check(CLI::IsMember({"fused", "stock"}));
  command.add_option("--device", engine.device,
                     "Where to train: cpu, cuda or cuda:N. A GPU uses the stock engine");
}

void print(std::string_view text) { std::cout << text << std::flush; }

void print_findings(const Findings& findings, bool as_json) {
  print(as_json ? to_text(findings.json) + '\n' : log::printable(findings.text));
}

}  // namespace brood::cli
