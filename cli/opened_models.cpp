#include "cli/opened_models.hpp"

#include "cli/program.hpp"
#include "nn/runtime/onnx_session.hpp"
#include "producer/report/individual.hpp"
#include "producer/report/results.hpp"
#include "tasks/images/frame_detector/head.hpp"
#include "tasks/images/running.hpp"

namespace brood::cli {
namespace {

RunnableModel in_onnx_runtime(const std::string& bytes, const fs::path& file) {
  const nn::OnnxSession session(bytes, file);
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

RunnableModel best_of_study(const fs::path& folder) {
  producer::StudyReader reader({folder});
  producer::Results results(reader);
  const Roles::Entry& role = results.roles().main();
  const auto best = reader.best(role.name);
  if (!best) throw Error("no individual of {} has succeeded yet", folder.string());
  const producer::ExportForm form{
      .int8 = producer::searches_int8(role) ? results.int8_model(best->id) : nullptr};
  return in_onnx_runtime(export_individual(reader, best->id, "onnx", "model", form).front().bytes,
                         folder);
}

}  // namespace

RunnableModel open_model(const fs::path& file, std::string_view command) {
  // An ONNX file may have any name, and may come through a pipe.
  const PathKind kind = producer::kind_of(file);
  if (fs::is_directory(file) || (kind != PathKind::data && kind != PathKind::unknown_json))
    producer::require_kind(file, {PathKind::onnx_model},
                           fmt::format("{} takes an ONNX model", command));
  return in_onnx_runtime(read_file(file), file);
}

bool names_boxes(const fs::path& path) {
  const PathKind kind = producer::kind_of(path);
  if (fs::is_directory(path)) return kind == PathKind::data;
  // COCO's results are a list, and none of brood's own JSON files is.
  return kind == PathKind::table ||
         (extension_of(path) == ".json" && fs::is_regular_file(path) && read_json(path).is_array());
}

RunnableModel open_boxes(const fs::path& path) {
  return {.name = path,
          .description = {{"problem", frames::problem_name}},
          .inputs = {},
          .outputs = {},
          .run = {},
          .stored_boxes = path};
}

RunnableModel open_any_model(const fs::path& path, std::string_view command) {
  if (producer::kind_of(path) == PathKind::study_folder) return best_of_study(path);
  return names_boxes(path) ? open_boxes(path) : open_model(path, command);
}

const ProblemKind& problem_of(const RunnableModel& model) {
  const ProblemKind& kind =
      find_kind(problem_kinds(), problem_named_in(model.description), "problem");
  if (kind.predict == nullptr)
    throw Misuse("{} is a model of {}, which takes no files", model.name, kind.name);
  return kind;
}

}  // namespace brood::cli
