#include "cli/model_commands.hpp"

#include <iostream>

#include "cli/label_command.hpp"
#include "cli/opened_models.hpp"
#include "cli/setting_flags.hpp"
#include "producer/open/problem_choice.hpp"
#include "tasks/contract/outputs.hpp"
#include "tasks/control/controller/controller.hpp"
#include "tasks/registry.hpp"

namespace brood::cli {
namespace {

void require_folder_or_nothing(const fs::path& path, std::string_view flag) {
  if (fs::exists(path) && !fs::is_directory(path))
    throw Misuse("{} must name a folder, but {} is a file", flag, path.string());
}

void add_threshold_flag(CLI::App& command, std::optional<double>& threshold) {
  command
      .add_option("--threshold", threshold, "The least score of a find, in place of the model's")
      ->check(within(0, 1));
}

void add_split_flag(CLI::App& command, EvaluateRequest& request) {
  const auto choose_split = [&request](const std::string& name) {
    request.all = name == "all";
    if (!request.all) request.split = split_named(name);
  };
  command
      .add_option_function<std::string>("--split", choose_split,
                                        "The default is test, or all if DATA has no splits, "
                                        "without the images that were trained on")
      ->check(CLI::IsMember({"train", "validation", "test", "all"}));
}

void add_recording_flags(CLI::App& command, Json& settings) {
  add_setting_flags(command, settings, {"time_column", "sensor_column", "decimal_mark", "missing"});
}

struct PredictFlags {
  fs::path model;
  Json settings = Json::object();  // On reading files, in place of those that the model carries.
  PredictRequest request;
};

void declare_predict(CLI::App& command, PredictFlags& flags) {
  PredictRequest& request = flags.request;
  command.add_option("MODEL.onnx", flags.model, "An exported model")->required()->default_str("");
  command.add_option("PATH", request.paths, "Images, videos or CSV files, or folders of them")
      ->required()
      ->default_str("");
  command.add_flag("--resize", request.resize, "Scale images of another size than the model's");
  add_threshold_flag(command, request.threshold);
  command
      .add_option("--draw", request.draw,
                  "Write each image or video with what was found to this folder")
      ->default_str("");
  add_recording_flags(command, flags.settings);
}

void run_predict(PredictFlags& flags) {
  require_folder_or_nothing(flags.request.draw, "--draw");
  RunnableModel model = open_model(flags.model, "predict");
  producer::require_applicable(flags.settings, problem_of(model));
  model.description.update(flags.settings);
  problem_of(model).predict(model, flags.request, std::cout);
}

struct EvaluateFlags {
  fs::path model;
  EvaluateRequest request;
  std::string simulator;
  bool json = false;
  nn::EngineChoice engine;
};

void declare_evaluate(CLI::App& command, EvaluateFlags& flags) {
  EvaluateRequest& request = flags.request;
  CLI::Option* model =
      command
          .add_option("MODEL.onnx|BOXES", flags.model,
                      "An exported model, or another detector's boxes: predict's CSV, COCO's "
                      "results, or a folder of YOLO's labels with confidences")
          ->default_str("");
  CLI::Option* data = command.add_option("DATA", request.data, "Labelled data")->default_str("");
  command.add_option("--simulator", flags.simulator, "The program that a controller acts in")
      ->type_name("COMMAND")
      ->default_str("")
      ->needs(model)
      ->excludes(data);
  add_setting_flags(command, request.settings, {"max_episode_steps", "simulator_timeout"});
  add_split_flag(command, request);
  command
      .add_option(
          "--mistakes", request.mistakes,
          "Write what it gets wrong to this folder, and the labels that are most likely wrong")
      ->default_str("");
  add_threshold_flag(command, request.threshold);
  add_setting_flags(command, request.settings, {"ball_class"});
  add_recording_flags(command, request.settings);
  command.add_flag("--json", flags.json, "Print the result as JSON");
  command.option_defaults()->group("");
  add_engine_flags(command, flags.engine);
}

void run_evaluate(EvaluateFlags& flags) {
  if (flags.model.empty()) {  // As a worker starts it.
    nn::prepare_process(1, flags.engine.device);
    std::ios::sync_with_stdio(false);
    serve(torch_evaluations(flags.engine), std::cin, std::cout);
    return;
  }
  const EvaluateRequest& request = flags.request;
  require_folder_or_nothing(request.mistakes, "--mistakes");
  if (request.data.empty() && flags.simulator.empty())
    throw Misuse("MODEL.onnx requires DATA or, for a controller, --simulator COMMAND");
  // Data before a model is a slip of the user's, and no folder of boxes.
  const bool has_boxes =
      names_boxes(flags.model) && producer::kind_of(request.data) != PathKind::onnx_model;
  const RunnableModel model =
      has_boxes ? open_boxes(flags.model) : open_model(flags.model, "evaluate");
  if (!flags.simulator.empty()) {
    const Command simulator = split_command(flags.simulator);
    return print_findings(controller::evaluate(model, simulator, request.settings), flags.json);
  }
  producer::require_kind(request.data, {PathKind::data},
                         "evaluate takes labelled data after the model");
  producer::require_applicable(request.settings, problem_of(model));
  if (!request.mistakes.empty()) fs::create_directories(request.mistakes);
  print_findings(problem_of(model).evaluate(model, request), flags.json);
}

struct RunFlags {
  fs::path model;
  fs::path inputs;
  std::int64_t batch = 0;
};

void declare_run(CLI::App& command, RunFlags& flags) {
  command.add_option("MODEL.onnx", flags.model)->required();
  command.add_option("INPUTS", flags.inputs)->required();
  command.add_option("BATCH", flags.batch)->required();
}

void run_on_numbers(RunFlags& flags) {
  const RunnableModel model = open_model(flags.model, "run");
  print(pack_outputs(model.run({unpack_outputs(read_file(flags.inputs))}, flags.batch).at(0)));
}

struct CompareFlags {
  fs::path first;
  fs::path second;
  EvaluateRequest request;
  bool json = false;
};

void declare_compare(CLI::App& command, CompareFlags& flags) {
  command
      .add_option("FIRST", flags.first,
                  "An exported model, a study's folder, or another detector's boxes")
      ->required()
      ->default_str("");
  command.add_option("SECOND", flags.second, "Another of those")->required()->default_str("");
  command.add_option("DATA", flags.request.data, "Labelled data")->required()->default_str("");
  add_split_flag(command, flags.request);
  add_setting_flags(command, flags.request.settings, {"ball_class"});
  command.add_flag("--json", flags.json, "Print the result as JSON");
}

void run_compare(CompareFlags& flags) {
  const RunnableModel first = open_any_model(flags.first, "compare");
  const RunnableModel second = open_any_model(flags.second, "compare");
  producer::require_kind(flags.request.data, {PathKind::data},
                         "compare takes labelled data after the two models");
  const ProblemKind& kind = problem_of(first);
  if (&kind != &problem_of(second)) {
    throw Misuse("{} is a model of {}, but {} is one of {}", first.name, kind.name, second.name,
                 problem_of(second).name);
  }
  if (kind.compare == nullptr)
    throw Misuse("compare takes models for images, and {} is one of {}; use brood evaluate",
                 first.name, kind.name);
  producer::require_applicable(flags.request.settings, kind);
  print_findings(kind.compare(first, second, flags.request), flags.json);
}

}  // namespace

void add_model_commands(CLI::App& app) {
  add_command(app, "run", declare_run, run_on_numbers);
  add_command(app, "compare", declare_compare, run_compare);
  add_label_command(app, [](const fs::path& file) { return open_model(file, "label"); });
  add_command(app, "predict", declare_predict, run_predict);
  add_command(app, "evaluate", declare_evaluate, run_evaluate);
}

}  // namespace brood::cli
