// `brood train`.
#include <fmt/ranges.h>

#include "cli/model_commands.hpp"
#include "cli/setting_flags.hpp"
#include "nn/export/formats.hpp"
#include "producer/open/network_source.hpp"
#include "producer/open/problem_choice.hpp"
#include "tasks/images/digits/perceptron.hpp"
#include "tasks/images/genome/genome.hpp"
#include "tasks/registry.hpp"

namespace brood::cli {
namespace {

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

void add_train_command(CLI::App& app) { add_command(app, "train", declare_train, run_train); }

}  // namespace brood::cli
