// `brood-torch`: the commands that need libtorch or ONNX. `brood` starts it; users need not.
#include <iostream>

#include "cli/program.hpp"
#include "common/log.hpp"
#include "tasks/ball_detector/evaluation.hpp"
#include "tasks/ball_detector/latency.hpp"
#include "tasks/ball_detector/predict.hpp"
#include "tasks/ball_detector/sources/dataset.hpp"
#include "tasks/ball_detector/training.hpp"
#include "tasks/control/onnx.hpp"
#include "tasks/figures.hpp"

namespace brood::cli {
namespace {

nn::OnnxModel load_model(const fs::path& file) { return {read_file(file), file}; }

struct TrainFlags {
  fs::path genome;
  fs::path data;
  fs::path out;
  Json settings = Json::object();
  std::optional<int> epochs;
  int threads = 1;
  bool json = false;
  ball::Training training{.seed = 1};
};

void declare_train(CLI::App& command, TrainFlags& flags) {
  command.add_option("GENOME.json", flags.genome, "A genome in DiTEF's format")
      ->required()
      ->default_str("");
  command.add_option("DATA", flags.data, "Patches, frames with YOLO labels, or TFRecord files")
      ->required()
      ->default_str("");
  command.add_option("--epochs", flags.epochs, "In place of the genome's")
      ->check(within(1, ball::max_epochs));
  command.add_option("--batch-size", flags.training.batch_size, "Patches in one step")
      ->check(within(1, 1024));
  command.add_option("--threads", flags.threads, "For the stock engine; the fused one uses one")
      ->check(within(1, 1024));
  command.add_option("--out", flags.out, "Write the trained model to this .onnx or .h5 file")
      ->default_str("");
  command.add_option("--seed", flags.training.seed,
                     "For the first weights, the order of patches and their augmentation");
  add_data_flags(command, flags.settings);
  add_engine_flags(command, flags.training.engine);
  command.add_flag("--json", flags.json, "Print the result as JSON");
}

ball::Detector read_detector(const Json& genome, const fs::path& file) {
  try {
    return ball::Detector::from(genome);
  } catch (const Misuse& error) {
    throw Misuse("{}: {}", file.string(), error.what());
  }
}

void run_train(TrainFlags& flags) {
  if (!flags.out.empty() && flags.out.extension() != ".onnx" && flags.out.extension() != ".h5")
    throw Misuse("--out must name a .onnx or .h5 file");
  if (flags.out.has_parent_path() && !fs::is_directory(flags.out.parent_path()))
    throw Misuse("--out: there is no folder {}", flags.out.parent_path().string());
  const Json genome = read_json(flags.genome);
  ball::Detector detector = read_detector(genome, flags.genome);
  detector.epochs = flags.epochs.value_or(detector.epochs);
  // A file of a DiTEF individual says what it was bred for.
  flags.settings.emplace("role", genome.value("/configuration/type"_json_pointer, "classifier"));
  const Json settings = detector_settings(flags.settings);
  const ball::Role role = flags.training.role =
      ball::role_named(settings["role"].get<std::string>());
  nn::prepare_process(flags.threads, flags.training.engine.device);
  const ball::Dataset dataset = ball::read_dataset(flags.data, ball::Reading::from(settings));
  const ball::Splits& data = dataset.of(role);
  for (const std::string& note : dataset.notes) log::info("{}", note);
  flags.training.on_epoch = [&](int epoch, double loss) {
    log::info("epoch {} of {}: loss {:.5f}", epoch, detector.epochs, loss);
  };

  const ball::Trained trained = ball::train(detector, data.train, data.validation, flags.training);
  const std::string onnx = trained.to_onnx();
  if (!flags.out.empty())
    write_file(flags.out, flags.out.extension() == ".h5" ? trained.to_keras() : onnx);
  Json result{{"macs", trained.network.macs()},
              {"samples_per_second", trained.samples_per_second},
              {"start_seconds", trained.start_seconds},
              {"epochs", detector.epochs},
              {"curves", trained.curves},
              {"validation", trained.scores.metrics}};
  if (data.test.size() > 0) {
    const auto outputs = nn::OnnxModel(onnx, "the trained model").predict(data.test.pixels);
    result["test"] =
        ball::score(role, data.test, outputs, trained.scores.metrics.value("threshold", 0.0))
            .metrics;
  }
  if (flags.json) {
    print(to_text(result) + '\n');
    return;
  }
  print(fmt::format("{}\n  validation: {}\n", layer_table(detector.layers(data.train.shape, role)),
                    list_metrics(result["validation"])));
  if (result.contains("test"))
    print(fmt::format("  test:       {}\n", list_metrics(result["test"])));
  print(fmt::format("  speed:      {:.0f} samples a second\n", trained.samples_per_second));
}

struct PredictFlags {
  fs::path model;
  std::vector<fs::path> paths;
  bool resize = false;
};

void declare_predict(CLI::App& command, PredictFlags& flags) {
  command.add_option("MODEL.onnx", flags.model, "An exported model")->required()->default_str("");
  command.add_option("PATH", flags.paths, "PNG or JPEG files, or folders of them")
      ->required()
      ->default_str("");
  command.add_flag("--resize", flags.resize, "Scale images of another size than the model's");
}

void run_predict(PredictFlags& flags) {
  ball::predict_files(load_model(flags.model), flags.paths, flags.resize, std::cout);
}

struct OutputsFlags {
  fs::path model;
  fs::path data;
};

void declare_outputs(CLI::App& command, OutputsFlags& flags) {
  command.add_option("MODEL.onnx", flags.model)->required();
  command.add_option("test.data", flags.data)->required();
}

void run_outputs(OutputsFlags& flags) {
  const nn::OnnxModel model = load_model(flags.model);
  const std::vector<ball::Patches> test = ball::unpack(read_file(flags.data), "test");
  print(ball::pack_outputs(model.predict(ball::with_outputs(test, model.outputs()).pixels)));
}

void declare_controller(CLI::App& command, fs::path& file) {
  command.add_option("CONTROLLER.json", file)->required();
}

void run_controller(fs::path& file) {
  const Json described = read_json(file);
  const Json& settings = described.at("problem");
  const auto& kind = find_kind(problem_kinds(), settings.at("name").get<std::string>(), "problem");
  const auto problem = kind.make(settings, nullptr);
  const control::Wiring& wiring = dynamic_cast<control::ControlProblem&>(*problem).wiring();
  print(control::to_onnx(wiring, control::Team::from(described.at("genome"), wiring)));
}

void run_evaluate(nn::EngineChoice& engine) {
  nn::prepare_process(1, engine.device);
  std::ios::sync_with_stdio(false);
  serve(
      {{"ball_detector", ball::evaluation(engine)}, {"latency", {.plain = ball::measure_latency}}},
      std::cin, std::cout);
}

}  // namespace
}  // namespace brood::cli

int main(int argc, char** argv) {
  using namespace brood::cli;
  return run_program(argc, argv, [](CLI::App& app) {
    add_command(app, "train", "Train one genome", declare_train, run_train);
    add_command(app, "predict", "Run an exported model on images", declare_predict, run_predict);
    add_command(app, "outputs", "Print a model's packed outputs for a study's test data",
                declare_outputs, run_outputs);
    add_command(app, "controller", "Print the ONNX file of a control problem's genome",
                declare_controller, run_controller);
    add_command(app, "evaluate", "Serve a worker as its evaluator", add_engine_flags, run_evaluate);
  });
}
