#include "cli/label_command.hpp"

#include <iostream>

#include "common/log.hpp"
#include "producer/report/individual.hpp"
#include "tasks/images/fused_model.hpp"

namespace brood::cli {
namespace {

struct LabelFlags {
  fs::path model;
  LabelRequest request;
  fs::path readable;  // For a lab, whose users may read nothing else.
  std::function<RunnableModel(const fs::path&)> open_onnx_file;
};

void declare_label(CLI::App& command, LabelFlags& flags) {
  LabelRequest& request = flags.request;
  command
      .add_option("MODEL.onnx|DIR", flags.model,
                  "An exported detector, or a study, whose best model is taken whatever its cost")
      ->required()
      ->default_str("");
  command.add_option("PATH", request.paths, "Videos or images, or folders of them")
      ->required()
      ->default_str("");
  command.add_option("--out", request.out, "A new folder for the frames and their boxes")
      ->required()
      ->type_name("DIR")
      ->default_str("");
  command.add_option("--count", request.count, "How many frames to choose")->check(within(1, 5000));
  command.add_option("--format", request.format, "For the tool in which you check the boxes")
      ->check(CLI::IsMember(LabelRequest::formats()));
  command.add_option("--readable", flags.readable)->group("");
}

/// Gives the problem's way to propose labels.
auto labelling_of(const std::string& problem, const fs::path& model) {
  const auto label = find_kind(problem_kinds(), problem, "problem").label;
  if (label == nullptr)
    throw Misuse("label proposes boxes, and {} is for the problem {}", model.string(), problem);
  return label;
}

void run_label(LabelFlags& flags) {
  LabelRequest& request = flags.request;
  if (!flags.readable.empty()) confine_reading({flags.readable, flags.model, request.out});
  if (producer::kind_of(flags.model) != PathKind::study_folder) {
    const RunnableModel model = flags.open_onnx_file(flags.model);
    return labelling_of(problem_named_in(model.description), flags.model)(model, request,
                                                                          std::cout);
  }
  producer::StudyReader reader({flags.model});
  const auto label = labelling_of(reader.definition().problem.name, flags.model);
  const producer::IndividualId id = best_at_any_cost(reader);
  log::info("the boxes are those of individual {}", id);
  RunnableModel model = images::on_fused_engine(required_model(reader, id, "boxes"));
  model.name = flags.model;
  request.trained_on = reader.training_data();
  label(model, request, std::cout);
}

}  // namespace

void add_label_command(CLI::App& app,
                       const std::function<RunnableModel(const fs::path&)>& open_onnx_file) {
  auto flags = std::make_shared<LabelFlags>();
  flags->open_onnx_file = open_onnx_file;
  CLI::App& command = *app.add_subcommand("label");
  declare_label(command, *flags);
  command.callback([flags] { run_label(*flags); });
}

}  // namespace brood::cli
