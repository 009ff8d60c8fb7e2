#include "datasets/boxes/model_labels.hpp"

#include <functional>

#include "common/crypto.hpp"
#include "datasets/tables/csv.hpp"

namespace brood::datasets {
namespace {

constexpr std::string_view marker_format = "format 1";
constexpr std::size_t sha256_digits = 64;

/// Line ends do not count, as Git and archivers on Windows change them.
std::string digest_of_lines(const std::string& text) {
  std::string joined;
  for (const std::string& line : lines_of(text)) joined += line + '\n';
  return sha256(joined);
}

}  // namespace

void mark_as_model_labelled(const fs::path& folder, const std::vector<std::string>& files) {
  std::string text = fmt::format(
      "A model proposed the boxes in the files below, and no person has checked them.\n"
      "brood trains on them, but never validates or tests on them.\n"
      "A file counts as checked once it has changed. If you have checked all, delete this file.\n\n"
      "{}\n",
      marker_format);
  for (const std::string& file : files)
    text += fmt::format("{}  {}\n", digest_of_lines(read_file(folder / file)), file);
  write_file(folder / model_labels_marker, text);
}

void find_model_labels(const Source& source, std::vector<AnnotatedImage>& images) {
  // By digest, as people move and rename the files. All empty files have one digest, so
  // those must keep their names.
  std::multimap<std::string, fs::path> names;
  for (const std::string& marker : source.files) {
    if (fs::path(marker).filename() != model_labels_marker) continue;
    for (const std::string& line : lines_of(source.read(marker))) {
      if (line.starts_with("format ") && line != marker_format)
        throw Error("{} is from a newer brood; upgrade this one", source.path_of(marker));
      if (is_sha256(line.substr(0, sha256_digits)))
        names.emplace(line.substr(0, sha256_digits),
                      line.substr(std::min(line.size(), sha256_digits + 2)));
    }
  }
  if (names.empty()) return;
  std::map<std::string, bool> is_proposal;
  for (AnnotatedImage& image : images) {
    if (image.labels_file.empty()) continue;
    const auto [known, is_new] = is_proposal.try_emplace(image.labels_file);
    if (is_new) {
      const std::string text = source.read(image.labels_file);
      const auto [first, last] = names.equal_range(digest_of_lines(text));
      known->second = std::any_of(first, last, [&](const auto& listed) {
        return !text.empty() || listed.second.filename() == fs::path(image.labels_file).filename();
      });
    }
    image.is_model_labelled |= known->second;
  }
}

void leave_out_model_labelled(Annotations& annotations, const fs::path& path) {
  for (const AnnotatedImage& image : annotations.images) {
    if (image.is_model_labelled)
      annotations.remarks.left_out.push_back({image.file, "it is model-labelled, and not checked"});
  }
  if (std::erase_if(annotations.images, std::mem_fn(&AnnotatedImage::is_model_labelled)) > 0 &&
      annotations.images.empty()) {
    throw Error(
        "{} is model-labelled, so it cannot judge a model; check its boxes in a labelling "
        "tool, and bring that tool's export",
        path.string());
  }
}

}  // namespace brood::datasets
