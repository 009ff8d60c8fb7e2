#include "producer/open/network_source.hpp"

#include "common/shell_word.hpp"
#include "nn/from_onnx.hpp"
#include "producer/open/path_kind.hpp"
#include "producer/report/individual.hpp"
#include "tasks/contract/model_use.hpp"

namespace brood::producer {
namespace {

nn::Model model_in_study(const fs::path& folder, std::optional<IndividualId> individual) {
  StudyReader reader({folder});
  const auto id = individual.value_or(reader.tally().best.value_or(Population::Member{}).id);
  if (auto model = model_of(reader, id)) return std::move(*model);
  throw Error("{} has kept no model{}", folder.string(),
              individual ? fmt::format(" of individual {}", id) : "");
}

}  // namespace

NetworkSource NetworkSource::read(const fs::path& path, std::optional<IndividualId> individual) {
  using enum PathKind;
  const PathKind kind = require_kind(path, {genome, study_folder, onnx_model},
                                     "train takes a genome, a study's folder or an ONNX model");
  if (individual && kind != study_folder)
    throw Misuse("--individual is for a study's folder, which {} is not", path.string());
  if (kind == genome) {
    Json genes = read_json(path);
    return {.path = path,
            .problem = {.name = problem_named_in(genes)},
            .genome = std::make_optional(std::move(genes))};
  }
  nn::Model model = kind == onnx_model ? nn::trained_layers_in_onnx(read_file(path), path.string())
                                       : model_in_study(path, individual);
  const Json& description = model.description;
  NetworkSource source{.path = path,
                       .problem = {.name = problem_named_in(description),
                                   .settings = description.value("settings", Json::object())}};
  if (description.contains("genome")) source.genome.emplace(description["genome"]);
  source.model = std::move(model);
  return source;
}

const Genome& NetworkSource::required_genome() const {
  if (genome) return *genome;
  throw Misuse(
      "{0} does not hold a genome; files exported before version 0.5 have none. Export it from its "
      "study again, or name its genome: brood train GENOME.json DATA --from {1}",
      path.string(), shell_word(path));
}

}  // namespace brood::producer
