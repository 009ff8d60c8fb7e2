#include "producer/open/path_kind.hpp"

#include <algorithm>
#include <array>

#include "common/json.hpp"
#include "common/shell_word.hpp"
#include "nn/export/formats.hpp"

namespace brood::producer {
namespace {

/// Larger JSON files are annotations.
constexpr std::uintmax_t max_inspected_bytes = 16 << 20;

bool is_among(const std::string& word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, word) > 0;
}

bool is_study_folder(const fs::path& folder) {
  return fs::exists(folder / "study.db") || fs::exists(folder / "study.db-wal") ||
         fs::is_directory(folder / "kept-models");
}

/// The study's folder that `path` is one of the stored files of, if any.
std::optional<fs::path> study_around(const fs::path& path) {
  fs::path parent = path.has_parent_path() ? path.parent_path() : ".";
  const bool is_stored = is_among(
      path.filename(), {"study.db", "training.data", "test.data", "kept-models", "data-shards"});
  if (is_stored && is_study_folder(parent)) return parent;
  if (path.extension() == ".model" && parent.filename() == "kept-models")
    return study_around(parent);
  return std::nullopt;
}

bool starts_like_json(const fs::path& file) {
  const std::string start = read_piece(open_to_read(file));
  const auto first = start.find_first_not_of(" \t\r\n\xEF\xBB\xBF");
  return first != std::string::npos && start[first] == '{';
}

/// Of COCO, labelme, Edge Impulse or Label Studio.
bool holds_labels(const Json& json) {
  if (json.is_array()) {
    return std::ranges::any_of(std::array{"annotations", "completions", "annotation_id", "image"},
                               [&](const char* key) { return json.front().contains(key); });
  }
  return json.contains("annotations") || json.contains("shapes") ||
         json.contains("boundingBoxes") || (json.contains("files") && json.contains("version"));
}

PathKind kind_of_json(const fs::path& file) {
  if (fs::file_size(file) > max_inspected_bytes) return PathKind::data;
  const Json json = Json::parse(read_file(file), nullptr, false);
  if (!json.is_structured() || json.empty()) return PathKind::unknown_json;
  if (holds_labels(json)) return PathKind::data;
  if (json.contains("convolution_layers")) return PathKind::genome;  // It may name its problem.
  for (const char* key : {"problem", "algorithm", "stop", "data", "from"}) {
    if (json.contains(key)) return PathKind::study_file;
  }
  return PathKind::genome;
}

struct Advice {
  std::string_view what;
  std::string remedy;
};

Advice advice_for(PathKind kind, const fs::path& path) {
  const std::string word = shell_word(path);
  switch (kind) {
    case PathKind::study_folder:
      return {"a study's folder",
              fmt::format("To resume it: brood search --out {0}\nTo get its model: brood export "
                          "{0} model.onnx\nTo look at it: brood show {0}",
                          word)};
    case PathKind::part_of_study:
      return {"a part of a study", fmt::format("Name its folder, as in: brood export {} model.onnx",
                                               shell_word(study_around(path).value_or(".")))};
    case PathKind::study_file:
      return {"a study file", "To run it: brood search " + word};
    case PathKind::genome:
      return {"a genome, or other JSON with no \"problem\"",
              fmt::format("To train a genome: brood train {} DATA", word)};
    case PathKind::unknown_json:
      return {"a file that brood cannot make sense of",
              "If it is meant as a study file: brood search " + word};
    case PathKind::onnx_model:
      return {"an exported model",
              fmt::format("To run it: brood predict {0} PATH\nTo score it: brood evaluate {0} DATA",
                          word)};
    case PathKind::other_export:
      return {"a model for another program",
              "For one that brood can run: brood export STUDY_FOLDER model.onnx"};
    case PathKind::ditef_state:
      return {"DiTEF's state folder",
              fmt::format("To go on from it: brood search {} --data DATA", word)};
    case PathKind::archive:
      return {"an archive", "To use it, unpack it, and name the folder"};
    case PathKind::table:
      return {"a table", fmt::format("To search on it, name its problem in a study file: brood "
                                     "search STUDY.json --data {}",
                                     word)};
    default:
      return {fs::is_directory(path) ? "a folder that holds no study" : "no file of brood's",
              "If it is data: brood search " + word};
  }
}

}  // namespace

PathKind kind_of(const fs::path& path) {
  if (!fs::exists(path)) return PathKind::missing;
  if (study_around(path)) return PathKind::part_of_study;
  if (fs::is_directory(path)) {
    if (is_study_folder(path)) return PathKind::study_folder;
    const bool is_ditef =
        fs::is_directory(path / "populations") && fs::is_directory(path / "individuals");
    return is_ditef ? PathKind::ditef_state : PathKind::data;
  }
  if (!fs::is_regular_file(path) || !open_to_read(path)) return PathKind::unknown_json;
  const std::string extension = boost::to_lower_copy(path.extension().string());
  if (extension == ".onnx") return PathKind::onnx_model;
  if (nn::find_format(extension) != nullptr) return PathKind::other_export;
  if (is_among(extension, {".gz", ".tar", ".tgz", ".xz", ".bz2", ".zip", ".7z"}))
    return PathKind::archive;
  if (is_among(extension, {".csv", ".tsv"})) return PathKind::table;
  return extension == ".json" || starts_like_json(path) ? kind_of_json(path) : PathKind::data;
}

PathKind require_kind(const fs::path& path, std::initializer_list<PathKind> wanted,
                      std::string_view expectation) {
  const PathKind kind = kind_of(path);
  const auto wants = [&](PathKind one) { return std::ranges::count(wanted, one) > 0; };
  if (wants(kind)) return kind;
  if (kind == PathKind::missing) throw Error("{} does not exist; {}", path.string(), expectation);
  if (kind == PathKind::table && wants(PathKind::data)) return PathKind::data;
  if (kind == PathKind::unknown_json) {
    for (const PathKind one : wanted) {
      if (one == PathKind::study_file || one == PathKind::genome || one == PathKind::data)
        return one;
    }
  }
  const auto [what, remedy] = advice_for(kind, path);
  throw Misuse("{} is {}, but {}.\n{}", path.string(), what, expectation, remedy);
}

}  // namespace brood::producer
