// YOLO, as Ultralytics, Darknet, CVAT, Roboflow and Label Studio lay it out: each image has a text
// file of its name, beside it or in `labels/` where the image is in `images/`.
#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <ranges>

#include "datasets/boxes/formats/yolo_labels.hpp"
#include "datasets/boxes/formats/yolo_splits.hpp"
#include "datasets/boxes/image_index.hpp"

namespace brood::datasets {
namespace {

using Files = std::vector<std::string>;

struct Pair {
  Files images;
  Files labels;
};

/// Some tools call the labels of `a.jpg` `a.jpg.txt`. `train_images/` goes with `train_labels/`.
std::string yolo_key(const std::string& file) {
  fs::path key = pairing_key(file);
  if (!is_image_file(file)) key = without_image_extension(key);
  return boost::replace_all_copy(key.parent_path().string(), "labels", "images") / key.filename();
}

std::map<std::string, Pair> pair_files(const Files& files) {
  std::map<std::string, Pair> pairs;
  for (const std::string& file : files) {
    if (is_image_file(file)) pairs[yolo_key(file)].images.push_back(file);
    if (extension_of(file) == ".txt") pairs[yolo_key(file)].labels.push_back(file);
  }
  return pairs;
}

bool is_in_labels_folder(const std::string& file) {
  return std::ranges::any_of(fs::path(file).parent_path(),
                             [](const fs::path& folder) { return plain_name(folder) == "labels"; });
}

/// For `frames/` beside `labels/`, or one `labels/` for all splits: pairs what is left by name
/// alone.
void pair_the_rest(std::map<std::string, Pair>& pairs) {
  std::map<std::string, std::vector<Pair*>> by_name;
  for (auto& [key, pair] : pairs) by_name[fs::path(key).filename()].push_back(&pair);
  for (auto& [name, namesakes] : by_name) {
    if (namesakes.size() != 2) continue;
    if (namesakes[0]->images.empty()) std::swap(namesakes[0], namesakes[1]);
    Pair& image = *namesakes[0];
    Pair& labels = *namesakes[1];
    if (image.images.empty() || !image.labels.empty() || !labels.images.empty()) continue;
    // Deeper folders of that name hold what Ultralytics has predicted.
    if (plain_name(parts_of(labels.labels.front()).front()) == "labels")
      std::swap(image.labels, labels.labels);
  }
}

/// The folder of the data set that they belong to, with its slash. A YAML file may lie beside
/// several.
std::string subfolder_of(const std::map<std::string, Split>& listed) {
  if (listed.empty()) return "";
  std::string subfolder;
  for (const fs::path& folder : fs::path(listed.begin()->first).parent_path()) {
    const std::string deeper = subfolder + folder.string() + '/';
    const bool holds_all = listed.rbegin()->first.starts_with(deeper);
    if (!holds_all || is_layout_folder(folder) || split_of_folder(folder)) break;
    subfolder = deeper;
  }
  return subfolder;
}

/// Those in `subfolder`, and the listed images that lie outside the source, with their labels.
Files files_to_pair(const Source& source, const std::string& subfolder,
                    const std::map<std::string, Split>& listed) {
  std::set<std::string> files;
  for (const std::string& file : source.files) {
    if (file.starts_with(subfolder) || file.starts_with("labels/")) files.insert(file);
  }
  for (const std::string& image : std::views::keys(listed)) {
    if (!files.insert(image).second) continue;
    const std::string beside = fs::path(image).replace_extension(".txt");
    for (const std::string& labels :
         {beside, boost::replace_last_copy(beside, "/images/", "/labels/")}) {
      if (fs::exists(source.folder / labels)) files.insert(labels);
    }
  }
  return {files.begin(), files.end()};
}

class YoloReader {
 public:
  explicit YoloReader(const Source& source)
      : source_(source),
        config_(read_yolo_config(source)),
        listed_(listed_images(source, config_, remarks_)) {}

  Annotations read() {
    if (source_.named_file) result_.subfolder = subfolder_of(listed_);
    std::map<std::string, Pair> pairs =
        pair_files(files_to_pair(source_, result_.subfolder, listed_));
    pair_the_rest(pairs);
    for (const Pair& pair : std::views::values(pairs)) {
      if (!pair.images.empty() && !pair.labels.empty()) add_labelled(pair);
    }
    for (const Pair& pair : std::views::values(pairs)) {
      if (pair.images.empty()) remark_on_lone_labels(pair.labels);
      if (!pair.labels.empty()) continue;
      for (const std::string& image : pair.images) add_unlabelled(image);
    }
    add_boxes();
    for (const Split split : std::views::values(listed_)) result_.listed_splits.insert(split);
    for (const std::string& name : std::views::values(result_.classes_by_number)) {
      if (!name.empty()) result_.classes.push_back(name);
    }
    return std::move(result_);
  }

 private:
  std::optional<Split> listed_split(const std::string& image) const {
    const auto found = listed_.find(image);
    return found == listed_.end() ? std::nullopt : std::optional(found->second);
  }

  void add_labelled(const Pair& pair) {
    const std::string& labels = pair.labels.front();
    folders_of_labels_.insert(fs::path(labels).parent_path());
    if (pair.images.size() > 1) {
      leave_out(pair.images, "another image has the same labels file; rename or remove one");
      return;
    }
    const std::string text = source_.read(labels);
    const auto differs = [&](const std::string& other) { return source_.read(other) != text; };
    if (std::ranges::any_of(pair.labels | std::views::drop(1), differs)) {
      leave_out(pair.images, "it has two labels files that differ; remove one");
      return;
    }
    const std::string& image = pair.images.front();
    result_.images.push_back(
        {.file = image, .labels_file = labels, .split = listed_split(image), .in_fractions = true});
    lines_.push_back(parse_yolo_labels(text, labels));
    if (const auto split = listed_split(image)) splits_with_labels_.insert(*split);
  }

  /// Ultralytics and Darknet take a listed image without labels for background.
  void add_unlabelled(const std::string& image) {
    const auto split = listed_split(image);
    if (!split || !splits_with_labels_.contains(*split)) {
      leave_out({image}, "it has no label file; a frame with no object needs an empty one");
      return;
    }
    remarks_.warnings.push_back(
        {image, "a split lists it but it has no label file, so it counts as showing nothing"});
    result_.images.push_back({.file = image, .split = split});
  }

  void remark_on_lone_labels(const Files& files) {
    for (const std::string& file : files) {
      const bool is_among_labels =
          is_in_labels_folder(file) || folders_of_labels_.contains(fs::path(file).parent_path());
      if (is_among_labels && !is_yolo_side_file(file)) only_image({}, file, remarks_);
    }
  }

  void leave_out(const Files& files, const std::string& reason) {
    for (const std::string& file : files) remarks_.left_out.push_back({file, reason});
  }

  bool has_keypoints() {
    if (config_.has_keypoints) return true;
    std::ptrdiff_t votes = 0;
    for (const YoloLine& line : std::views::join(lines_)) {
      if (!line.is_plain_box()) votes += line.suggests_keypoints() ? 1 : -1;
    }
    if (votes <= 0) return false;
    remarks_.notes.emplace_back(
        "The long lines look like boxes with keypoints rather than polygons, and are read so.");
    return true;
  }

  std::string class_name_of(const YoloLine& line) {
    const auto named = config_.names.find(line.class_number);
    const bool has_name = named != config_.names.end() && !named->second.empty();
    if (!has_name && !config_.names.empty()) {
      remarks_.warnings.push_back(
          {line.place, fmt::format("class {} has no name, and is called so", line.class_number)});
    }
    return result_.classes_by_number[line.class_number] =
               has_name ? named->second : std::to_string(line.class_number);
  }

  void add_boxes() {
    const bool keypoints = has_keypoints();
    for (std::size_t i = 0; i < lines_.size(); ++i) {
      for (const YoloLine& line : lines_[i]) {
        result_.images[i].boxes.push_back(
            {.class_name = class_name_of(line), .area = line.area(keypoints), .place = line.place});
      }
    }
    if (config_.names.empty())
      remarks_.notes.emplace_back(
          "No file names the classes, so they are called by their numbers.");
  }

  const Source& source_;
  YoloConfig config_;
  Annotations result_{.classes_by_number = config_.names};
  Remarks& remarks_ = result_.remarks;
  std::map<std::string, Split> listed_;
  std::vector<std::vector<YoloLine>> lines_;  // For the first images of the result.
  std::set<Split> splits_with_labels_;
  std::set<fs::path> folders_of_labels_;
};

bool recognises_yolo(const Source& source) {
  if (source.named_file) return !source.candidates({".yaml", ".yml", ".data"}).empty();
  std::map<std::string, Pair> pairs = pair_files(source.files);
  pair_the_rest(pairs);
  return std::ranges::any_of(std::views::values(pairs), [](const Pair& pair) {
    return !pair.images.empty() && !pair.labels.empty();
  });
}

}  // namespace

BoxFormat yolo_format() {
  return {.name = "YOLO", .recognises = recognises_yolo, .read = [](const Source& source) {
            return YoloReader(source).read();
          }};
}

}  // namespace brood::datasets
