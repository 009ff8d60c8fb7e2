#include "producer/report/individual.hpp"

#include <fmt/ranges.h>

#include <ranges>

#include "nn/from_onnx.hpp"
#include "nn/model_file.hpp"
#include "tasks/contract/families/trained.hpp"
#include "tasks/contract/families/weights.hpp"

namespace brood::producer {
namespace {

Genome stored_genome(StudyReader& reader, IndividualId id) {
  const auto genome = reader.genome(id);
  if (!genome) throw Misuse("{} has no individual {}", reader.folder().path.string(), id);
  if (genome->is_null())
    throw Error("individual {} was never the best, so its large genome was not stored", id);
  return *genome;
}

std::optional<nn::Model> kept_model(StudyReader& reader, IndividualId id) {
  if (const auto file = reader.kept_file(id, "model")) return nn::unpack(*file);
  const auto onnx = reader.kept_file(id, "onnx");
  if (!onnx) return std::nullopt;
  const std::string problem = reader.definition().problem.name;
  try {
    nn::Model model = nn::from_onnx(*onnx, "the model");
    model.description.emplace("problem", problem);
    // The files of version 0.2 hold no threshold.
    const Json metrics = reader.outcome(id).value_or(Outcome{}).metrics;
    if (const auto threshold = number_among(metrics, "threshold"))
      model.description.emplace("threshold", *threshold);
    return model;
  } catch (const Error&) {
    return std::nullopt;  // A user's evaluator may send any graph.
  }
}

[[noreturn]] void explain_lack_of_model(StudyReader& reader, IndividualId id,
                                        std::string_view wanted) {
  const Definition definition = reader.definition();
  const Roles roles = definition.make_roles();
  const Problem& problem = *roles.main().problem;
  const Outcome outcome = reader.outcome(id).value_or(Outcome{});
  const bool is_trained = problem.as<TrainedProblem>() != nullptr;
  if (!outcome.fitness && (is_trained || problem.as<WeightsProblem>() != nullptr))
    throw Error("individual {} failed: {}", id, outcome.error);
  if (!is_trained)
    throw Misuse("the problem {} has no models; export the genome to a .json file",
                 definition.problem.name);
  if (const auto sent = formats_of(reader, id); !sent.empty())
    throw Misuse("the evaluator of individual {} sent only .{}, which brood cannot turn into {}",
                 id, fmt::join(sent, " and ."), wanted);

  const std::vector<Kept> kept = reader.kept(reader.role_of(id));
  const auto ids = std::views::transform(kept, &Kept::id);
  throw Error(
      "the model of individual {} was not kept, {}; export its genome to a .json file and pass "
      "that to brood train",
      id, kept.empty() ? "nor any other" : fmt::format("only those of {}", fmt::join(ids, ", ")));
}

const nn::Format& format_named(const std::string& name) {
  if (const nn::Format* format = nn::find_format('.' + name)) return *format;
  throw Misuse(
      "there is no format \"{}\"; name a file that ends in {} for the model, or in .{} for the "
      "genome",
      name, fmt::join(std::views::transform(nn::formats(), &nn::Format::extension), " or "),
      genome_format);
}

}  // namespace

std::optional<nn::Model> model_of(StudyReader& reader, IndividualId id) {
  const Roles roles = reader.definition().make_roles();
  const Problem& problem = *roles.at(reader.role_of(id)).problem;
  if (const auto* training = problem.as<TrainedProblem>()) {
    std::optional<nn::Model> model = kept_model(reader, id);
    if (!model) return model;
    model->legend = training->legend(*model);
    // So that an exported file is enough to train on from.
    model->description.update({{"genome", reader.genome(id).value_or(Genome())},
                               {"settings", roles.at(reader.role_of(id)).settings}});
    return model;
  }
  const auto* whole = problem.as<WeightsProblem>();
  if (whole == nullptr) return std::nullopt;
  const Genome genome = reader.genome(id).value_or(Genome());
  if (genome.is_null() || !reader.outcome(id).value_or(Outcome{}).fitness) return std::nullopt;
  return whole->model_of(genome, reader.data());
}

nn::Model required_model(StudyReader& reader, IndividualId id, std::string_view wanted) {
  stored_genome(reader, id);
  std::optional<nn::Model> model = model_of(reader, id);
  if (!model) explain_lack_of_model(reader, id, wanted);
  return std::move(*model);
}

IndividualId best_at_any_cost(StudyReader& reader) {
  const std::vector<Kept> kept = reader.kept(reader.definition().make_roles().main().name);
  if (kept.empty()) throw Error("{} has kept no model yet", reader.folder().path.string());
  return std::ranges::max(kept, {},
                          [](const Kept& one) { return one.tradeoff.value_or(Tradeoff{}).quality; })
      .id;
}

std::vector<std::string> formats_of(StudyReader& reader, IndividualId id) {
  const std::optional<nn::Model> model = model_of(reader, id);
  std::vector<std::string> names;
  for (const nn::Format& format : nn::formats()) {
    std::string name(format.extension.substr(1));
    const bool can_write = model && !format.obstacle(model->network);
    if (can_write || reader.kept_file(id, name)) names.push_back(std::move(name));
  }
  return names;
}

std::vector<nn::ExportedFile> export_individual(StudyReader& reader, IndividualId id,
                                                const std::string& format, const std::string& stem,
                                                const ExportForm& form) {
  const Genome genome = stored_genome(reader, id);
  if (format == genome_format)
    return {{.extension = '.' + format, .bytes = to_text(genome, 2) + '\n'}};
  const nn::Format& exporter = format_named(format);
  // What an evaluator has exported itself is handed on as it is.
  if (auto bytes = reader.kept_file(id, format); bytes && !form.int8 && !form.channels_first)
    return {{.extension = '.' + format, .bytes = std::move(*bytes)}};
  return nn::exported(form.int8 ? *form.int8 : required_model(reader, id, exporter.extension),
                      exporter, stem, form.channels_first);
}

}  // namespace brood::producer
