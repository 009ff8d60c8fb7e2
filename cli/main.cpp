// `brood`: everything that needs no neural network library.
#include <malloc.h>
#include <unistd.h>

#include <iostream>

#include "cli/commands.hpp"
#include "cli/label_command.hpp"
#include "tasks/command/command.hpp"
#include "tasks/registry.hpp"

namespace brood::cli {
namespace {

[[noreturn]] void become_torch_program(char** argv) {
  execv(torch_program().c_str(), argv);
  throw Error("cannot run {}: {}", torch_program().string(), last_system_error());
}

void forward_to_torch(CLI::App& app, const std::string& name, char** argv) {
  app.add_subcommand(name)->preparse_callback([argv](std::size_t) { become_torch_program(argv); });
}

/// With no argument, it is the evaluator that workers start.
void add_evaluate_command(CLI::App& app, char** argv) {
  CLI::App& command = *app.add_subcommand("evaluate");
  command.preparse_callback([argv](std::size_t arguments) {
    if (arguments > 0) become_torch_program(argv);
  });
  command.callback([] {
    if (isatty(STDIN_FILENO) != 0) throw Misuse("type brood evaluate MODEL.onnx DATA");
    // By default glibc returns each candidate's buffers to the kernel, and faults them in again.
    mallopt(M_TRIM_THRESHOLD, 64 << 20);
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    std::ios::sync_with_stdio(false);
    serve(light_evaluations(), std::cin, std::cout);
  });
}

}  // namespace
}  // namespace brood::cli

int main(int argc, char** argv) {
  using namespace brood;
  return cli::run_program(argc, argv, [argv](CLI::App& app) {
    cli::add_study_commands(app);
    cli::add_serve_command(app);
    cli::add_trial_commands(app);
    cli::add_data_command(app);
    cli::add_file_commands(app);
    for (const char* name : {"train", "predict", "compare"}) cli::forward_to_torch(app, name, argv);
    cli::add_label_command(
        app, [argv](const fs::path&) -> RunnableModel { cli::become_torch_program(argv); });
    cli::add_evaluate_command(app, argv);
    cli::add_router_commands(app);
    cli::add_worker_command(app);
    cli::add_simulate_command(app);
    cli::add_timing_command(app);
    cli::add_failure_command(app);
    app.add_subcommand("with-flags")
        ->group("")
        ->add_option_function<std::string>("COMMAND", [](const std::string& program) {
          command::serve_with_flags(split_command(program), std::cin, std::cout);
        });
  });
}
