// labelme, AnyLabeling and their kin: a JSON file for each image, with a list of shapes.
#include <algorithm>
#include <cmath>
#include <map>

#include "datasets/boxes/formats/json.hpp"
#include "datasets/boxes/image_index.hpp"

namespace brood::datasets {
namespace {

bool is_labelme_file(const Source& source, const std::string& file) {
  const std::string text = json_text(source, file);
  return has_key(text, "shapes") && (has_key(text, "imagePath") || has_key(text, "shape_type"));
}

/// Nothing for a line or a point. A mask's points are the corners of its box.
std::optional<Area> area_of_labelme_shape(const Json& shape) {
  const std::string kind = json_word(shape.value("shape_type", Json()));
  if (kind.starts_with("line") || kind.starts_with("point")) return std::nullopt;
  const std::vector<double> points = coordinates_in(list_in(shape, "points"));
  if (kind != "circle") return around_points(points);
  if (points.size() != 4) throw Error("a circle must have its centre and one point of its rim");
  const double radius = std::hypot(points[2] - points[0], points[3] - points[1]);
  return around_points(
      {points[0] - radius, points[1] - radius, points[0] + radius, points[1] + radius});
}

Area around_both(const Area& one, const Area& other) {
  return around_points({one.left, one.top, one.left + one.width, one.top + one.height, other.left,
                        other.top, other.left + other.width, other.top + other.height});
}

std::vector<AnnotatedBox> labelme_boxes(const Json& root, const std::string& file,
                                        Remarks& remarks) {
  std::vector<AnnotatedBox> boxes;
  // Polygons of one class and group are the visible parts of one object.
  std::map<std::pair<std::string, std::string>, std::size_t> objects;
  for (int number = 1; const Json& shape : list_in(root, "shapes")) {
    const std::string place = fmt::format("{}, shape {}", file, number++);
    const std::string name = json_class_name(shape.value("label", Json()));
    const auto area = area_of_labelme_shape(shape);
    if (!area || name == "__ignore__" || name == "_background_") {
      remarks.left_out.push_back(
          {place, area ? "its class marks no object" : "it is a line or a point"});
      continue;
    }
    const std::string group = json_word(shape.value("group_id", Json()));
    if (!group.empty() && shape.value("shape_type", Json()) == "polygon") {
      const auto [object, is_new] = objects.try_emplace({name, group}, boxes.size());
      if (!is_new) {
        boxes[object->second].area = around_both(boxes[object->second].area, *area);
        continue;
      }
    }
    boxes.push_back(
        {.class_name = checked_class_name(name, place, remarks),
         .area = *area,
         .place = place,
         .kind = shape.value("difficult", Json()) == true ? BoxKind::difficult : BoxKind::object});
  }
  return boxes;
}

Annotations read_labelme(const Source& source) {
  const ImageIndex index(source.files);
  Annotations result;
  for (const std::string& file : source.candidates({".json"})) {
    if (!is_labelme_file(source, file)) continue;
    read_json_labels(source, file, "labelme", [&](const Json& root) {
      const std::string name = json_word(root.value("imagePath", Json()));
      const auto image = only_image(index.fitting_own_file(file, name), file, result.remarks);
      if (!image) return;
      result.images.push_back({.file = *image,
                               .labels_file = file,
                               .split = split_by_folders(file),
                               .width = number_or_zero(root, "imageWidth"),
                               .height = number_or_zero(root, "imageHeight"),
                               .boxes = labelme_boxes(root, file, result.remarks)});
    });
  }
  result.classes = classes_in(result.images);
  return result;
}

bool recognises_labelme(const Source& source) {
  return std::ranges::any_of(source.candidates({".json"}), [&](const std::string& file) {
    return is_labelme_file(source, file);
  });
}

}  // namespace

BoxFormat labelme_format() {
  return {.name = "labelme", .recognises = recognises_labelme, .read = read_labelme};
}

}  // namespace brood::datasets
