// Label Studio's JSON and JSON-MIN: a list of tasks, each an image with regions in per cent.
#include <algorithm>
#include <boost/url/pct_string_view.hpp>
#include <cmath>
#include <numbers>

#include "datasets/boxes/formats/json.hpp"
#include "datasets/boxes/image_index.hpp"
#include "datasets/boxes/model_labels.hpp"

namespace brood::datasets {
namespace {

constexpr std::array region_label_keys{"rectanglelabels", "polygonlabels", "ellipselabels",
                                       "labels"};

bool is_label_studio_file(const Source& source, const std::string& file) {
  const std::string text = json_text(source, file);
  return has_key(text, "original_width") || has_key(text, "rectanglelabels") ||
         has_key(text, "polygonlabels") || has_key(text, "ellipselabels") ||
         (has_key(text, "predictions") && has_key(text, "model_version"));
}

/// Finds the images of tasks, which name them by addresses.
class TaskImages {
 public:
  explicit TaskImages(const std::vector<std::string>& files) : index_(files) {
    for (const std::string& file : files) {
      if (is_image_file(file))
        by_upload_name_[upload_name(fs::path(file).filename())].push_back(file);
    }
  }

  std::vector<std::string> fitting(const std::string& address,
                                   const std::string& labels_file) const {
    const std::string path = path_in(address);
    std::vector<std::string> images = index_.fitting(path, labels_file);
    // An export has no images, and the user's own lack the `1a2b3c4d-` that an upload gets.
    constexpr std::size_t prefix_digits = 8;
    const std::string name = fs::path(path).filename();
    const bool has_prefix =
        name.find_first_not_of("0123456789abcdef") == prefix_digits && name[prefix_digits] == '-';
    if (!images.empty() || !has_prefix) return images;
    const auto originals = by_upload_name_.find(upload_name(name.substr(prefix_digits + 1)));
    return originals == by_upload_name_.end() ? images : originals->second;
  }

  /// Of `/data/local-files/?d=day%201/a.jpg`, or of `https://host/a.jpg?signature=…`.
  static std::string path_in(const std::string& address) {
    const std::size_t local = address.find("?d=");
    const std::string path = local == std::string::npos ? address.substr(0, address.find('?'))
                                                        : address.substr(local + 3);
    const auto escaped = boost::urls::make_pct_string_view(path);
    return escaped ? escaped->decode() : path;
  }

 private:
  /// An upload's name has underscores for spaces, and loses brackets and other signs.
  static std::string upload_name(const std::string& name) {
    std::string kept = plain_name(name);
    std::erase_if(kept, [](unsigned char one) { return one != '.' && std::ispunct(one) != 0; });
    return kept;
  }

  ImageIndex index_;
  std::map<std::string, std::vector<std::string>> by_upload_name_;
};

/// A project may call the image's field what it likes.
std::string image_address(const Json& task) {
  const Json& data = task.contains("data") && task["data"].is_object() ? task["data"] : task;
  if (data.contains("image") && data["image"].is_string()) return data["image"];
  for (const Json& value : data) {
    if (value.is_string() && is_image_file(TaskImages::path_in(value))) return value;
  }
  return "";
}

/// The ground truth, or else the last that was not skipped. Null if there is none.
const Json* chosen_annotation(const Json& annotations) {
  const Json* chosen = nullptr;
  for (const Json& annotation : annotations) {
    if (annotation.value("was_cancelled", Json()) == true) continue;
    if (annotation.value("ground_truth", Json()) == true) return &annotation;
    chosen = &annotation;
  }
  return chosen;
}

/// As JSON-MIN has them: each with its shape, its labels and the image's size. The full form may
/// spread these over several results of one id.
std::vector<Json> regions_in(const Json& annotation) {
  std::vector<Json> regions;
  std::map<std::string, std::size_t> by_id;
  for (const Json& result : list_in(annotation, "result")) {
    const Json value = result.value("value", Json());
    if (!value.contains("x") && !value.contains("points") && !value.contains("rle")) continue;
    const std::string id = json_word(result.value("id", Json()));
    const std::size_t position =
        id.empty() ? regions.size() : by_id.try_emplace(id, regions.size()).first->second;
    if (position == regions.size()) regions.push_back(Json::object());
    regions[position].update(value);
    for (const char* side : {"original_width", "original_height"}) {
      if (result.contains(side)) regions[position][side] = result[side];
    }
  }
  return regions;
}

/// Nothing if nobody has labelled the task.
std::optional<std::vector<Json>> checked_regions_of(const Json& task) {
  const char* key = task.contains("completions") ? "completions" : "annotations";
  if (task.contains(key)) {
    const Json* annotation = chosen_annotation(list_in(task, key));
    return annotation == nullptr ? std::nullopt : std::optional(regions_in(*annotation));
  }
  std::vector<Json> regions;
  for (const Json& field : task) {
    if (!field.is_array()) continue;
    std::ranges::copy_if(field, std::back_inserter(regions), [](const Json& entry) {
      return entry.contains("original_width") || entry.contains("x") || entry.contains("points");
    });
  }
  if (regions.empty() && json_word(task.value("annotation_id", Json())).empty())
    return std::nullopt;
  return regions;
}

/// Those of `brood label`. Nothing for a task that somebody has skipped.
std::optional<std::vector<Json>> proposed_regions_of(const Json& task) {
  if (!task.value("annotations", Json()).empty()) return std::nullopt;
  for (const Json& prediction : task.value("predictions", Json())) {
    if (prediction.is_object() &&
        json_word(prediction.value("model_version", Json())) == proposing_model)
      return regions_in(prediction);
  }
  return std::nullopt;
}

/// In per cent. Nothing for a keypoint or a brush's strokes.
std::optional<Area> area_of_region(const Json& region) {
  if (region.contains("points")) return around_points(coordinates_in(region["points"]));
  const bool is_ellipse = region.contains("radiusX");
  if (!is_ellipse && !region.contains("height")) return std::nullopt;
  // A turn keeps its shape only where both axes have one unit.
  const double turn = number_or_zero(region, "rotation");
  const double aspect = turn == 0 ? 1
                                  : json_number(region.at("original_width")) /
                                        json_number(region.at("original_height"));
  Area area;
  if (is_ellipse) {  // Its `x` and `y` are its centre.
    const double across = json_number(region.at("radiusX")) * aspect;
    const double down = json_number(region.at("radiusY"));
    area = around_turned_ellipse({.left = json_number(region.at("x")) * aspect - across,
                                  .top = json_number(region.at("y")) - down,
                                  .width = 2 * across,
                                  .height = 2 * down},
                                 turn);
  } else {  // It turns about its `x` and `y`, clockwise.
    const auto [left, top, width, height] = area_in(region);
    const double sine = std::sin(turn * std::numbers::pi / 180);
    const double cosine = std::cos(turn * std::numbers::pi / 180);
    std::vector<double> corners;
    for (const double across : {0.0, width * aspect}) {
      for (const double down : {0.0, height}) {
        corners.push_back(left * aspect + across * cosine - down * sine);
        corners.push_back(top + across * sine + down * cosine);
      }
    }
    area = around_points(corners);
  }
  area.left /= aspect;
  area.width /= aspect;
  return area;
}

std::string class_of_region(const Json& region) {
  for (const char* key : region_label_keys) {
    if (region.contains(key) && !region[key].empty()) return json_class_name(region[key].front());
  }
  return "";
}

void add_task(const Json& task, const std::string& file, const TaskImages& images,
              Annotations& result) {
  const auto checked = checked_regions_of(task);
  const auto regions = checked ? checked : proposed_regions_of(task);
  if (!regions) return;
  const std::string address = image_address(task);
  const auto found = only_image(images.fitting(address, file),
                                fmt::format("{:.200} of {}", address, file), result.remarks);
  if (!found) return;
  AnnotatedImage image{.file = *found,
                       .labels_file = file,
                       .split = split_of_labels_file(file),
                       .in_fractions = true,
                       .is_model_labelled = !checked};
  for (int number = 1; const Json& region : *regions) {
    const std::string place = fmt::format("{}, region {} of {}", file, number++, *found);
    const auto area = area_of_region(region);
    if (!area) {
      result.remarks.left_out.push_back({place, "it is no rectangle, ellipse or polygon"});
      continue;
    }
    image.boxes.push_back(
        {.class_name = checked_class_name(class_of_region(region), place, result.remarks),
         .area = {area->left / 100, area->top / 100, area->width / 100, area->height / 100},
         .place = place});
  }
  result.images.push_back(std::move(image));
}

Annotations read_label_studio(const Source& source) {
  const TaskImages images(source.files);
  Annotations result;
  for (const std::string& file : source.candidates({".json"})) {
    if (!is_label_studio_file(source, file)) continue;
    read_json_labels(source, file, "Label Studio", [&](const Json& root) {
      if (!root.is_array()) return add_task(root, file, images, result);
      for (const Json& task : root) add_task(task, file, images, result);
    });
  }
  result.classes = classes_in(result.images);
  return result;
}

bool recognises_label_studio(const Source& source) {
  return std::ranges::any_of(source.candidates({".json"}), [&](const std::string& file) {
    return is_label_studio_file(source, file);
  });
}

}  // namespace

BoxFormat label_studio_format() {
  return {.name = "Label Studio", .recognises = recognises_label_studio, .read = read_label_studio};
}

}  // namespace brood::datasets
