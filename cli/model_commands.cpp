#include "cli/model_commands.hpp"

#include <fmt/ranges.h>

#include <iostream>

#include "cli/setting_flags.hpp"
#include "common/log.hpp"
#include "nn/export/formats.hpp"
#include "nn/runtime/onnx_session.hpp"
#include "producer/open/network_source.hpp"
#include "producer/open/path_kind.hpp"
#include "producer/open/problem_choice.hpp"
#include "tasks/contract/outputs.hpp"
#include "tasks/control/controller/controller.hpp"
#include "tasks/images/digits/perceptron.hpp"
#include "tasks/images/genome/genome.hpp"
#include "tasks/images/running.hpp"
#include "tasks/registry.hpp"

namespace brood::cli {
namespace {

void print_findings(const Findings& findings, bool as_json) {
  print(as_json ? to_text(findings.json) + '\n' : log::printable(findings.text));
}

RunnableModel open_model(const fs::path& file, std::string_view command) {
  // An ONNX file may have any name, and may come through a pipe.
  const PathKind kind = producer::kind_of(file);
  if (fs::is_directory(file) || (kind != PathKind::data && kind != PathKind::unknown_json))
    producer::require_kind(file, {PathKind::onnx_model},
                           fmt::format("{} takes an ONNX model", command));
  const nn::OnnxSession session(read_file(file), file);
  const auto without_batch = [](std::vector<nn::Sizes> tensors) {
    for (nn::Sizes& sizes : tensors)
      sizes.erase(sizes.begin(), sizes.begin() + (sizes.empty() ? 0 : 1));
    return tensors;
  };
  return images::with_channels_last(
      {.name = file,
       .description = session.description(),
       .inputs = without_batch(session.inputs()),
       .outputs = without_batch(session.outputs()),
       .run = [session](RunnableModel::Tensors inputs,
                        std::int64_t batch) { return session.run(std::move(inputs), batch); },
       .run_doubles = [session](
                          const RunnableModel::DoubleTensors& inputs,
                          std::int64_t batch) { return session.run_doubles(inputs, batch); }});
}

const ProblemKind& problem_of(const RunnableModel& model) {
  const ProblemKind& kind =
      find_kind(problem_kinds(), problem_named_in(model.description), "problem");
  if (kind.predict == nullptr)
    throw Misuse("{} is a model of {}, which takes no files", model.name, kind.name);
  return kind;
}

void require_folder_or_nothing(const fs::path& path, std::string_view flag) {
  if (fs::exists(path) && !fs::is_directory(path))
    throw Misuse("{} must name a folder, but {} is a file", flag, path.string());
}

void add_threshold_flag(CLI::App& command, std::optional<double>& threshold) {
  command
      .add_option("--threshold", threshold, "The least score of a find, in place of the model's")
      ->check(within(0, 1));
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
  command.add_option("PATH", request.paths, "Images or CSV files, or folders of them")
      ->required()
      ->default_str("");
  command.add_flag("--resize", request.resize, "Scale images of another size than the model's");
  add_threshold_flag(command, request.threshold);
  command.add_option("--draw", request.draw, "Write each image with what was found to this folder")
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
      command.add_option("MODEL.onnx", flags.model, "An exported model")->default_str("");
  CLI::Option* data = command.add_option("DATA", request.data, "Labelled data")->default_str("");
  command.add_option("--simulator", flags.simulator, "The program that a controller acts in")
      ->type_name("COMMAND")
      ->default_str("")
      ->needs(model)
      ->excludes(data);
  add_setting_flags(command, request.settings, {"max_episode_steps", "simulator_timeout"});
  const auto choose_split = [&request](const std::string& name) {
    request.all = name == "all";
    if (!request.all) request.split = split_named(name);
  };
  command
      .add_option_function<std::string>("--split", choose_split,
                                        "The default is test, or all if DATA has no splits, "
                                        "without the images that were trained on")
      ->check(CLI::IsMember({"train", "validation", "test", "all"}));
  command.add_option("--mistakes", request.mistakes, "Write what it gets wrong to this folder")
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
  const RunnableModel model = open_model(flags.model, "evaluate");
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

struct TrainFlags {
  TrainRequest request;
  std::string problem;
  fs::path from;
  std::optional<producer::IndividualId> individual;
  bool json = false;
  nn::EngineChoice engine;
};

/// A flag that, if given, puts its value into `options`.
template <class Value>
CLI::Option* add_option_flag(CLI::App& command, Json& options, std::string name,
                             const std::string& help) {
  const std::string key = name;
  std::ranges::replace(name, '_', '-');
  return command.add_option_function<Value>(
      "--" + name, [&options, key](const Value& value) { options[key] = value; }, help);
}

void add_rank_flags(CLI::App& command, Json& options) {
  command.option_defaults()->group("For a perceptron");
  add_option_flag<int>(command, options, "ranks", "Spread the network over so many processes")
      ->check(within(1, 1024));
  add_option_flag<std::string>(command, options, "hosts",
                               "The ranks' machines, with commas between and this one first");
  add_option_flag<int>(command, options, "grain",
                       "Neurons in a group; 0, the default, gives a rank one group a layer")
      ->check(within(0, digits::max_width));
  add_option_flag<std::string>(command, options, "checkpoint",
                               "The file to resume from and to save to; the default is --out or "
                               "else GENOME.json, with .checkpoint added and in this folder");
  add_option_flag<double>(command, options, "checkpoint_seconds", "How often to save")
      ->check(within(0, 1e9));
  add_option_flag<std::string>(command, options, "timeline",
                               "Draw how the ranks spent their time into this .svg file");
}

void declare_train(CLI::App& command, TrainFlags& flags) {
  TrainRequest& request = flags.request;
  command
      .add_option("GENOME.json|MODEL.onnx|DIR", request.genome_file,
                  "A genome, or a model or a study's best to train on")
      ->required()
      ->default_str("");
  command.add_option("DATA", request.data, "Labelled images or frames")
      ->required()
      ->default_str("");
  command.add_option("--problem", flags.problem, "In place of the one that the genome is for");
  command
      .add_option("--from", flags.from,
                  "Go on from the weights of a study's best, or of an ONNX file")
      ->type_name("DIR|MODEL.onnx")
      ->default_str("");
  command.add_option("--individual", flags.individual, "Another kept model of the study");
  command.add_option("--epochs", request.epochs, "In place of the genome's")
      ->check(within(1, images::max_epochs));
  command.add_option("--minutes", request.minutes, "Train for so long, over all resumes")
      ->check(within(1e-3, 1e7));
  command.add_option("--workers", request.workers, "Replicas that train the network together")
      ->check(within(1, 256));
  command.add_flag("--all-data", request.all_data, "Train on the validation and test splits too");
  command.add_option("--batch-size", request.batch_size, "Images in one step; the default is 32")
      ->check(within(1, 1024));
  command.add_option("--threads", request.threads, "For libtorch; the fused engine uses one")
      ->check(within(1, 1024));
  command
      .add_option("--out", request.out,
                  "The file for the trained model; the default is a new trained-N.onnx")
      ->default_str("");
  command.add_option("--seed", request.seed,
                     "For the first weights, the order of images and their augmentation");
  add_setting_flags(command, request.settings, {"max_macs"});
  add_data_flags(command, request.settings);
  add_engine_flags(command, flags.engine);
  command.add_flag("--json", flags.json, "Print the result as JSON");
  add_rank_flags(command, request.options);
}

void require_model_file(const fs::path& file) {
  std::vector<std::string_view> extensions;
  for (const nn::Format& known : nn::formats()) extensions.push_back(known.extension);
  const nn::Format* format = nn::find_format(file.extension().string());
  if (format == nullptr) throw Misuse("--out must name a {} file", fmt::join(extensions, " or "));
  require_folder_of(file, "--out");
  format->check_companions(file);
}

/// Fills in the weights and the settings, and gives the network.
producer::NetworkSource read_sources(TrainFlags& flags) {
  using producer::NetworkSource;
  TrainRequest& request = flags.request;
  const bool has_other_weights = !flags.from.empty();
  NetworkSource source =
      NetworkSource::read(request.genome_file, has_other_weights ? std::nullopt : flags.individual);
  request.start = source.model;
  if (has_other_weights) {
    producer::require_kind(flags.from, {PathKind::study_folder, PathKind::onnx_model},
                           "--from takes a study's folder or an ONNX model");
    request.start = NetworkSource::read(flags.from, flags.individual).model;
  }
  if (!flags.problem.empty() && flags.problem != source.problem.name)
    source.problem = {flags.problem};
  request.settings.insert(source.problem.settings.begin(), source.problem.settings.end());
  return source;
}

void run_train(TrainFlags& flags) {
  TrainRequest& request = flags.request;
  const producer::NetworkSource source = read_sources(flags);
  producer::require_kind(request.data, {PathKind::data}, "train takes data after the genome");
  if (!request.out.empty()) require_model_file(request.out);
  request.catch_stop = stop_on_signals;
  const Json& genome = source.required_genome();
  const std::string& name = source.problem.name;
  const Evaluations evaluations = torch_evaluations(flags.engine);
  const auto found = evaluations.find(find_kind(problem_kinds(), name, "problem").name);
  if (found == evaluations.end() || !found->second.train)
    throw Misuse("brood train trains networks for images, which {} has none of", name);
  producer::require_applicable(request.settings, find_kind(problem_kinds(), name, "problem"));
  nn::prepare_process(request.threads, flags.engine.device);
  print_findings(found->second.train(genome, request), flags.json);
}

}  // namespace

void add_model_commands(CLI::App& app) {
  add_command(app, "run", "Print a model's packed outputs for packed inputs", declare_run,
              run_on_numbers);
  add_command(app, "train", "Train one genome", declare_train, run_train);
  add_command(app, "predict", "Run an exported model on images or CSV files", declare_predict,
              run_predict);
  add_command(app, "evaluate", "Score an exported model on labelled data", declare_evaluate,
              run_evaluate);
}

}  // namespace brood::cli
