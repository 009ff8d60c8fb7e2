#include "producer/export.hpp"

#include <fmt/ranges.h>

#include <boost/algorithm/string/case_conv.hpp>
#include <ranges>

namespace brood::producer {

IndividualId export_individual(Archive& archive, std::optional<IndividualId> id,
                               const fs::path& file) {
  const std::string extension = boost::to_lower_copy(file.extension().string());
  if (extension != ".onnx" && extension != ".json") {
    throw Misuse("cannot write {}: name a .onnx file for the model, or a .json file for the genome",
                 file.string());
  }
  const auto best = archive.tally().best;
  const std::string study = archive.folder().path;
  if (!id && !best) throw Error("no individual of {} has succeeded yet", study);
  const IndividualId chosen = id ? *id : best.value_or(Population::Member{}).id;
  const auto genome = archive.genome(chosen);
  if (!genome) throw Misuse("{} has no individual {}", study, chosen);

  const fs::path model = archive.folder().model_file(chosen, "onnx");
  if (extension == ".json") {
    write_file(file, to_text(*genome, 2) + '\n');
  } else if (fs::exists(model)) {
    write_file(file, read_file(model));
  } else if (archive.definition().problem_kind().trains_networks) {
    const std::vector<Kept> kept = archive.kept();
    throw Error(
        "the model of individual {} was not kept, only those of {}; export its genome to a .json "
        "file and pass that to brood train",
        chosen, fmt::join(kept | std::views::transform(&Kept::id), ", "));
  } else {
    throw Misuse("the problem {} has no models; export the genome to a .json file",
                 archive.definition().problem.name);
  }
  return chosen;
}

}  // namespace brood::producer
