// "CVAT for images", the format that CVAT offers first: one XML file for all images.
#include <boost/algorithm/string.hpp>

#include "datasets/boxes/formats/xml.hpp"
#include "datasets/boxes/image_index.hpp"

namespace brood::datasets {
namespace {

constexpr std::string_view cvat_root = "annotations";

/// Before its turn. Nothing for a tag, a line or a point.
std::optional<Area> area_of_shape(pugi::xml_node shape, const std::string& place) {
  const auto number = [&](const char* name) {
    return xml_number(shape.attribute(name).value(), name, place);
  };
  const std::string_view kind = shape.name();
  std::vector<double> points;
  if (kind == "box") {
    points = {number("xtl"), number("ytl"), number("xbr"), number("ybr")};
  } else if (kind == "ellipse") {
    points = {number("cx") - number("rx"), number("cy") - number("ry"), number("cx") + number("rx"),
              number("cy") + number("ry")};
  } else if (kind == "mask") {
    points = {number("left"), number("top"), number("left") + number("width"),
              number("top") + number("height")};
  } else if (kind == "polygon") {
    std::vector<std::string> words;
    boost::split(words, std::string(shape.attribute("points").value()), boost::is_any_of(",;"));
    for (const std::string& word : words)
      points.push_back(xml_number(word.c_str(), "point", place));
  } else {
    return std::nullopt;
  }
  return around_points(points);
}

void add_cvat_image(pugi::xml_node node, const std::string& file, const ImageIndex& index,
                    Annotations& result) {
  const std::string name = node.attribute("name").value();
  const std::string subset = node.attribute("subset").value();
  const auto image_file = index.find(fs::path(subset) / name, file, result.remarks);
  if (!image_file) return;
  AnnotatedImage image{.file = *image_file,
                       .labels_file = file,
                       .split = split_named(subset),
                       .width = node.attribute("width").as_double(),
                       .height = node.attribute("height").as_double()};
  for (int number = 1; const pugi::xml_node shape : node) {
    const std::string place = fmt::format("{}, shape {} of {:.200}", file, number++, name);
    const auto area = area_of_shape(shape, place);
    if (!area) {
      result.remarks.left_out.push_back({place, "it is no box, ellipse, polygon or mask"});
      continue;
    }
    const double turn = xml_number(shape.attribute("rotation").as_string("0"), "rotation", place);
    const bool is_ellipse = shape.name() == std::string_view("ellipse");
    image.boxes.push_back(
        {.class_name = checked_class_name(shape.attribute("label").value(), place, result.remarks),
         .area = is_ellipse ? around_turned_ellipse(*area, turn) : around_turned(*area, turn),
         .place = place,
         .fingerprinted = around_turned(*area, turn)});
  }
  result.images.push_back(std::move(image));
}

Annotations read_cvat(const Source& source) {
  const ImageIndex index(source.files);
  Annotations result;
  for (const std::string& file : xml_files_with_root(source, cvat_root)) {
    const pugi::xml_document document = read_xml(source, file);
    const pugi::xml_node root = document.document_element();
    if (!root.child("track").empty()) {
      throw Error("{} has tracks, as CVAT for video writes them; export as CVAT for images",
                  source.path_of(file));
    }
    for (const pugi::xpath_node label : root.select_nodes("meta/*/labels/label/name"))
      result.classes.emplace_back(label.node().child_value());
    for (const pugi::xml_node image : root.children("image"))
      add_cvat_image(image, file, index, result);
  }
  return result;
}

}  // namespace

BoxFormat cvat_format() {
  return {.name = "CVAT",
          .recognises = [](const Source& source) { return has_xml_with_root(source, cvat_root); },
          .read = read_cvat};
}

}  // namespace brood::datasets
