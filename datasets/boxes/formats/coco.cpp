// COCO's JSON: one file for each split, or one for all, with lists of images, categories and boxes.
#include <algorithm>

#include "datasets/boxes/classes.hpp"
#include "datasets/boxes/formats/json.hpp"
#include "datasets/boxes/image_index.hpp"

namespace brood::datasets {
namespace {

bool is_coco_file(const Source& source, const std::string& file) {
  const std::string text = json_text(source, file);
  if (has_key(text, "images") && has_key(text, "annotations") && has_key(text, "categories"))
    return true;
  return has_key(text, "file_name") && !Json::accept(text);  // It is cut short.
}

/// COCO and CVAT keep other things in files of the same form, beside the objects' `instances_*`.
bool is_beside_instances(const std::string& file, const std::vector<std::string>& files) {
  const fs::path path(file);
  const std::string name = path.filename();
  return std::ranges::any_of(
      std::array{"captions", "image_info", "labels", "panoptic", "person_keypoints", "stuff"},
      [&](const std::string& task) {
        if (!name.starts_with(task)) return false;
        const std::string instances = path.parent_path() / ("instances" + name.substr(task.size()));
        return std::ranges::count(files, instances) > 0;
      });
}

/// Captions and tags say nothing of where objects are, so their images are no negatives.
bool annotates_no_places(const Json& root) {
  const Json& annotations = list_in(root, "annotations");
  return !annotations.empty() && std::ranges::none_of(annotations, [](const Json& annotation) {
    return annotation.contains("bbox") || annotation.contains("segmentation");
  });
}

/// Ids are numbers, or strings that often hold the same numbers.
std::string id_text(const Json& id) { return id.is_null() ? "null" : json_word(id); }

/// CVAT, which adds `attributes`, marks every object that was painted as a mask as a crowd.
bool is_crowd(const Json& annotation) {
  const Json mark = annotation.value("iscrowd", Json());
  if (mark != true && json_word(mark) != "1") return false;
  return !annotation.value("attributes", Json()).contains("occluded") ||
         !annotation.value("segmentation", Json()).is_object();
}

/// Empty if it has neither a box nor a polygon.
Area area_of(const Json& annotation, const std::string& id) try {
  std::vector<double> numbers;
  const Json box = annotation.value("bbox", Json());
  if (box.empty()) {
    const Json polygons = annotation.value("segmentation", Json());
    if (!polygons.is_array()) return {};
    for (const Json& polygon : polygons)
      std::ranges::transform(polygon, std::back_inserter(numbers), json_number);
    return around_points(numbers);
  }
  std::ranges::transform(box, std::back_inserter(numbers), json_number);
  if (!box.is_array() || numbers.size() != 4)
    throw Error("the bbox {:.100} is not [left, top, width, height]", to_text(box));
  // CVAT writes a turned box as it was before, and the turn as an attribute.
  const double turn = number_or_zero(annotation.value("attributes", Json()), "rotation");
  const Area area{.left = numbers[0], .top = numbers[1], .width = numbers[2], .height = numbers[3]};
  return turn == 0 ? area : around_turned(area, turn);
} catch (const Error& error) {
  throw Error("annotation {:.60}: {}", id, error.what());
}

std::map<std::string, std::string> read_categories(const Json& root, Annotations& result) {
  std::map<std::string, std::string> names_by_id;
  for (const Json& category : list_in(root, "categories")) {
    const std::string text = json_class_name(category.value("name", Json()));
    if (text.empty()) continue;
    const std::string id = id_text(category.at("id"));
    names_by_id[id] = text;
    result.classes.push_back(text);
    if (const auto number = class_number(id)) result.classes_by_number.emplace(*number, text);
  }
  return names_by_id;
}

void add_coco_file(const Json& root, const std::string& file, const ImageIndex& index,
                   Annotations& result) {
  Remarks& remarks = result.remarks;
  if (annotates_no_places(root)) {
    remarks.left_out.push_back({file, "its annotations have no boxes"});
    return;
  }
  const Json info = root.value("info", Json());
  const bool is_label_studios =
      info.contains("contributor") && info["contributor"] == "Label Studio";
  const auto class_names = read_categories(root, result);
  const auto split = split_of_labels_file(file);
  // By id. One whose image is missing has no `file`.
  std::map<std::string, AnnotatedImage> images;
  for (const Json& entry : list_in(root, "images")) {
    const std::string id = id_text(entry.at("id"));
    if (images.contains(id)) throw Error("two images have the id {:.60}", id);
    images[id] = {.file = index.find(entry.at("file_name"), file, remarks).value_or(""),
                  .labels_file = file,
                  .split = split,
                  .width = number_or_zero(entry, "width"),
                  .height = number_or_zero(entry, "height"),
                  .is_drawn_upright = is_label_studios,
                  .id = id};
  }
  for (std::size_t position = 0; const Json& entry : list_in(root, "annotations")) {
    const std::string id = id_text(entry.value("id", Json(position++)));
    const std::string place = fmt::format("{}, annotation {:.60}", file, id);
    const auto image = images.find(id_text(entry.at("image_id")));
    if (image == images.end()) {
      remarks.left_out.push_back({place, "no image has its image_id"});
      continue;
    }
    const std::string category = id_text(entry.value("category_id", Json()));
    const auto name = class_names.find(category);
    if (name == class_names.end()) {
      remarks.warnings.push_back(
          {place, fmt::format("class {:.60} has no name, and is called so", category)});
    }
    image->second.boxes.push_back(
        {.class_name = name == class_names.end() ? category : name->second,
         .area = area_of(entry, id),
         .place = place,
         .kind = is_crowd(entry) ? BoxKind::crowd : BoxKind::object});
  }
  for (auto& [id, image] : images) {
    if (!image.file.empty()) result.images.push_back(std::move(image));
  }
}

Annotations read_coco(const Source& source) {
  const ImageIndex index(source.files);
  Annotations result;
  const std::vector<std::string> files = source.candidates({".json"});
  for (const std::string& file : files) {
    if (is_beside_instances(file, files) || !is_coco_file(source, file)) continue;
    read_json_labels(source, file, "COCO",
                     [&](const Json& root) { add_coco_file(root, file, index, result); });
  }
  return result;
}

bool recognises_coco(const Source& source) {
  return std::ranges::any_of(source.candidates({".json"}),
                             [&](const std::string& file) { return is_coco_file(source, file); });
}

}  // namespace

BoxFormat coco_format() {
  return {.name = "COCO", .recognises = recognises_coco, .read = read_coco};
}

}  // namespace brood::datasets
