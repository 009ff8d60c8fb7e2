// Edge Impulse: `bounding_boxes.labels` beside the images, or `info.labels` above them, both JSON.
#include <algorithm>
#include <unordered_set>

#include "datasets/boxes/formats/json.hpp"
#include "datasets/boxes/image_index.hpp"

namespace brood::datasets {
namespace {

/// The `info.labels` of a classifier's data has no boxes, and other tools keep names in `.labels`.
std::vector<std::string> edge_impulse_files(const Source& source) {
  std::vector<std::string> files = source.candidates({".labels"});
  std::erase_if(files, [&](const std::string& file) {
    const std::string text = json_text(source, file);
    return !has_key(text, "boundingBoxes") || !has_key(text, "width");
  });
  return files;
}

class EdgeImpulseReader {
 public:
  explicit EdgeImpulseReader(const Source& source) : source_(source), index_(source.files) {}

  Annotations read() {
    std::vector<std::string> files = edge_impulse_files(source_);
    // An export repeats its labels in each folder. The topmost file has them all, with the splits.
    std::ranges::stable_sort(files, {}, [](const std::string& file) {
      return std::pair(std::ranges::count(file, '/'), !file.ends_with("info.labels"));
    });
    for (const std::string& file : files)
      read_json_labels(source_, file, "Edge Impulse",
                       [&](const Json& root) { add_file(root, file); });
    result_.classes = classes_in(result_.images);
    return std::move(result_);
  }

 private:
  void add_file(const Json& root, const std::string& file) {
    if (root.contains("files")) {
      for (const Json& entry : list_in(root, "files")) {
        if (!entry.contains("boundingBoxes")) continue;
        add_image(entry.at("path"), entry["boundingBoxes"],
                  split_named(json_word(entry.value("category", Json()))), file);
      }
      return;
    }
    for (const auto& [name, boxes] : root.at("boundingBoxes").items())
      add_image(name, boxes, std::nullopt, file);
  }

  void add_image(const std::string& name, const Json& boxes, std::optional<Split> split,
                 const std::string& file) {
    const auto found = index_.find(name, file, result_.remarks);
    if (!found || !seen_.insert(*found).second) return;
    AnnotatedImage image{.file = *found, .labels_file = file, .split = split};
    for (int number = 1; const Json& box : boxes) {
      const std::string place = fmt::format("{}, box {} of {:.200}", file, number++, name);
      const std::string label = json_class_name(box.value("label", Json()));
      image.boxes.push_back({.class_name = checked_class_name(label, place, result_.remarks),
                             .area = area_in(box),
                             .place = place});
    }
    result_.images.push_back(std::move(image));
  }

  const Source& source_;
  ImageIndex index_;
  std::unordered_set<std::string> seen_;
  Annotations result_;
};

}  // namespace

BoxFormat edge_impulse_format() {
  return {.name = "Edge Impulse",
          .recognises = [](const Source& source) { return !edge_impulse_files(source).empty(); },
          .read = [](const Source& source) { return EdgeImpulseReader(source).read(); }};
}

}  // namespace brood::datasets
