// `brood-torch`: the commands that need libtorch or ONNX Runtime. `brood` starts it; users need
// not.
#include "cli/model_commands.hpp"
#include "nn/training/ranks/launch.hpp"

int main(int argc, char** argv) {
  using namespace brood;
  return cli::run_program(argc, argv, [](CLI::App& app) {
    cli::add_model_commands(app);
    cli::add_train_command(app);
    app.add_subcommand("rank")
        ->add_option_function<fs::path>("PATH", nn::ranks::run_rank)
        ->required();
  });
}
