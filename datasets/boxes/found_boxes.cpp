#include "datasets/boxes/found_boxes.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "common/log.hpp"
#include "datasets/boxes/classes.hpp"
#include "datasets/boxes/formats/json.hpp"
#include "datasets/boxes/formats/yolo_config.hpp"
#include "datasets/boxes/formats/yolo_labels.hpp"
#include "datasets/boxes/image_index.hpp"
#include "datasets/boxes/model_labels.hpp"
#include "datasets/tables/table.hpp"

namespace brood::datasets {
namespace {

using ClassNames = std::map<int, std::string>;

constexpr std::size_t numbers_with_confidence = 5;

std::vector<std::string> names_of(std::span<const Frame> frames) {
  std::vector<std::string> names;
  names.reserve(frames.size());
  for (const Frame& frame : frames) names.push_back(frame.name);
  return names;
}

/// Sorts boxes to their frames.
class FoundBoxesByFrame {
 public:
  FoundBoxesByFrame(std::span<const Frame> frames, std::size_t wanted, fs::path path)
      : frames_(frames), path_(std::move(path)), index_(names_of(frames)), boxes_(wanted) {
    for (std::size_t i = 0; i < wanted; ++i) {
      by_name_[frames[i].name] = i;
      if (!frames[i].id.empty()) by_id_.emplace(frames[i].id, i);
    }
  }

  bool has_ids() const { return !by_id_.empty(); }

  bool knows(const std::string& name) const { return !index_.fitting(name, "boxes").empty(); }

  std::optional<std::size_t> frame_named(const std::string& name) const {
    std::vector<std::string> fitting = index_.fitting(name, "boxes");
    std::erase_if(fitting, [&](const std::string& one) { return !by_name_.contains(one); });
    if (fitting.size() > 1) {
      throw Error("{} names {:.200}, which may be {} or {}; name the frames with their folders",
                  path_.string(), name, fitting[0], fitting[1]);
    }
    return fitting.empty() ? std::nullopt : std::optional(by_name_.at(fitting.front()));
  }

  /// Ultralytics takes a file's name for its id, and makes a number of a name like `0007`.
  std::optional<std::size_t> frame_with_id(const std::string& id) const {
    if (by_id_.count(id) > 1) {
      throw Error("{} has the image_id {:.60}, which several frames have; pass --split",
                  path_.string(), id);
    }
    if (const auto found = by_id_.find(id); found != by_id_.end()) return found->second;
    std::string name = id;
    const std::size_t longest = class_number(id) && !has_ids() ? 12 : name.size();
    for (; name.size() <= longest; name.insert(0, "0")) {
      if (const auto frame = frame_named(name)) return frame;
    }
    return std::nullopt;
  }

  void add(std::optional<std::size_t> frame, FoundBox box, bool is_in_pixels,
           const std::string& place) {
    if (std::isnan(box.score) || box.score < 0 || box.score > 1)
      throw Error("{}: the score {} is not from 0 to 1", place, box.score);
    Area& area = box.area;
    if (!std::isfinite(area.left + area.top + area.width + area.height))
      throw Error("{}: the box has no finite place and size", place);
    if (area.width < 0 || area.height < 0)
      throw Error("{}: the width or the height is below 0", place);
    has_any_ = true;
    if (!frame) return;
    if (is_in_pixels) {
      const double width = frames_[*frame].width;
      const double height = frames_[*frame].height;
      area = {area.left / width, area.top / height, area.width / width, area.height / height};
    }
    boxes_[*frame].push_back(std::move(box));
  }

  FoundBoxes take() {
    if (has_any_ && std::ranges::all_of(boxes_, &std::vector<FoundBox>::empty)) {
      throw Error("no box of {} is on any of these {} frames, such as {}", path_.string(),
                  boxes_.size(), frames_.front().name);
    }
    return std::move(boxes_);
  }

 private:
  std::span<const Frame> frames_;
  fs::path path_;
  ImageIndex index_;
  std::unordered_map<std::string, std::size_t> by_name_;
  std::unordered_multimap<std::string, std::size_t> by_id_;
  FoundBoxes boxes_;
  bool has_any_ = false;
};

std::string name_of_class(int number, const ClassNames& classes) {
  const auto found = classes.find(number);
  return found == classes.end() ? std::to_string(number) : found->second;
}

void read_found_table(const fs::path& file, FoundBoxesByFrame& found) {
  const Table table(file, {"file", "class", "score", "x", "y", "width", "height"},
                    "; brood predict prints such a file");
  std::set<std::string> strangers;
  for (const Table::Row& row : table) {
    std::string name(row.text(1));
    // `predict` puts a quote before a name that a spreadsheet would take for a formula.
    if (name.starts_with('\'') && name.find_first_of("=+-@") == 1) name.erase(0, 1);
    if (const std::string image(row.text(0)); !found.knows(image)) strangers.insert(image);
    const double width = row.number(5);
    const double height = row.number(6);
    found.add(found.frame_named(std::string(row.text(0))),
              {name,
               row.number(2),
               {row.number(3) - width / 2, row.number(4) - height / 2, width, height}},
              true, row.place());
  }
  if (!strangers.empty()) {
    log::warn("{} has boxes on frames that the data lacks: {}", file.string(),
              first_few({strangers.begin(), strangers.end()}, 3));
  }
}

/// Results for YOLO data count the classes from 0 or from 1, by the version that wrote them.
int first_category_in(const Json& results, const ClassNames& classes, const fs::path& file) {
  const auto all_fit = [&](int first) {
    return std::ranges::all_of(results, [&](const Json& result) {
      return classes.contains(static_cast<int>(json_number(result.at("category_id"))) - first);
    });
  };
  if (!results.empty() && all_fit(0) && all_fit(1)) {
    throw Error(
        "the category_ids of {} may count the data's classes from 0 or from 1; bring YOLO's "
        "label files, or labels in COCO's format",
        file.string());
  }
  return all_fit(1) ? 1 : 0;
}

void read_coco_results(const fs::path& file, const ClassNames& classes, FoundBoxesByFrame& found) {
  const Source source{.folder = file.parent_path()};
  read_json_labels(source, file.filename(), "COCO's results", [&](const Json& results) {
    if (!results.is_array())
      throw Error("it must be a list of objects with image_id, category_id, bbox and score");
    const int first = found.has_ids() ? 0 : first_category_in(results, classes, file);
    for (std::size_t number = 1; const Json& result : results) {
      const Json& box = result.at("bbox");
      const auto category = static_cast<int>(json_number(result.at("category_id")));
      found.add(result.contains("file_name")
                    ? found.frame_named(result["file_name"])
                    : found.frame_with_id(json_word(result.at("image_id"))),
                {name_of_class(category - first, classes),
                 json_number(result.at("score")),
                 {json_number(box.at(0)), json_number(box.at(1)), json_number(box.at(2)),
                  json_number(box.at(3))}},
                true, fmt::format("result {}", number++));
    }
  });
}

std::vector<std::string> yolo_files_in(const Source& source) {
  std::vector<std::string> files = source.candidates({".txt"});
  std::erase_if(files, [](const std::string& file) {
    const fs::path name = fs::path(file).filename();
    return is_yolo_side_file(file) || name == rendered_marker || name == model_labels_marker;
  });
  return files;
}

void read_yolo_folder(const fs::path& folder, const ClassNames& classes, FoundBoxesByFrame& found) {
  const Source source{.folder = folder, .files = find_files(folder)};
  const std::vector<std::string> files = yolo_files_in(source);
  if (files.empty()) throw Error("{} holds no label files of YOLO", folder.string());
  const ClassNames own_names = read_yolo_config(source).names;
  for (const std::string& file : files) {
    const auto frame = found.frame_named(fs::path(file).replace_extension());
    for (const YoloLine& line : parse_yolo_labels(source.read(file), source.path_of(file))) {
      if (line.numbers.size() != numbers_with_confidence) {
        throw Error(
            "{}: it must be a class, a box and a confidence, as Ultralytics writes them with "
            "save_txt=True save_conf=True",
            line.place);
      }
      found.add(frame,
                {name_of_class(line.class_number, own_names.empty() ? classes : own_names),
                 line.numbers.back(), line.area(false)},
                false, line.place);
    }
  }
}

}  // namespace

FoundBoxes read_found_boxes(const fs::path& path, std::span<const Frame> frames, std::size_t wanted,
                            const ClassNames& classes) {
  FoundBoxesByFrame found(frames, wanted, path);
  if (fs::is_directory(path)) {
    read_yolo_folder(path, classes, found);
  } else if (extension_of(path) == ".json") {
    read_coco_results(path, classes, found);
  } else {
    read_found_table(path, found);
  }
  return found.take();
}

bool holds_found_boxes(const fs::path& folder) {
  if (!fs::is_directory(folder)) return false;
  const Source source{.folder = folder, .files = find_files(folder)};
  for (const std::string& file : yolo_files_in(source)) {
    try {
      const std::vector<YoloLine> lines = parse_yolo_labels(source.read(file), file);
      if (!lines.empty()) return lines.front().numbers.size() == numbers_with_confidence;
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): it is a note, and no file of labels.
    }
  }
  return false;
}

}  // namespace brood::datasets
