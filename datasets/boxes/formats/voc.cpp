// Pascal VOC: an XML file for each image, and perhaps lists of the splits in `ImageSets/Main`.
#include <algorithm>
#include <boost/algorithm/string.hpp>

#include "datasets/boxes/formats/xml.hpp"
#include "datasets/boxes/image_index.hpp"
#include "datasets/tables/table.hpp"

namespace brood::datasets {
namespace {

constexpr std::string_view voc_root = "annotation";

/// By the `pairing_key` of the XML files. A list gives each one's name without its extension.
std::map<std::string, Split> read_image_sets(const Source& source, Remarks& remarks) {
  std::map<std::string, Split> splits;
  for (const std::string& file : source.files) {
    const fs::path path(file);
    const auto split = split_named(path.stem());
    if (!split || !boost::iends_with(path.parent_path().string(), "ImageSets/Main")) continue;
    const fs::path top = path.parent_path().parent_path().parent_path();
    for (const std::string& line : lines_of(source.read(file))) {
      // CVAT quotes names with spaces.
      const std::string name = boost::trim_copy_if(line, boost::is_any_of(" \t\""));
      if (name.empty()) continue;
      const std::string key = pairing_key(top / (without_image_extension(name) + ".xml"));
      Split& listed = splits.try_emplace(key, *split).first->second;
      if (listed == *split) continue;
      listed = std::max(listed, *split);
      remarks.warnings.push_back(
          {name, "it is listed in two splits, and is kept in the held-out one"});
    }
  }
  return splits;
}

/// VOC counts pixels from 1 and most tools from 0. The files do not say which, so the corners are
/// taken as they are.
AnnotatedBox read_object(pugi::xml_node object, const std::string& place, Remarks& remarks) {
  std::vector<double> corners;
  for (const char* name : {"xmin", "ymin", "xmax", "ymax"})
    corners.push_back(xml_number(object.child("bndbox").child_value(name), name, place));
  Area area = around_points(corners);
  for (const pugi::xml_node attribute : object.child("attributes")) {
    if (attribute.child_value("name") == std::string_view("rotation"))
      area = around_turned(area, xml_number(attribute.child_value("value"), "rotation", place));
  }
  const std::string difficult = plain_name(object.child_value("difficult"));
  return {.class_name = checked_class_name(object.child_value("name"), place, remarks),
          .area = area,
          .place = place,
          .kind = difficult == "1" || difficult == "true" ? BoxKind::difficult : BoxKind::object};
}

Annotations read_voc(const Source& source) {
  const ImageIndex index(source.files);
  Annotations result;
  const std::map<std::string, Split> splits = read_image_sets(source, result.remarks);
  for (const std::string& file : xml_files_with_root(source, voc_root)) {
    const pugi::xml_document document = read_xml(source, file);
    const pugi::xml_node root = document.document_element();
    const auto image_file = only_image(index.fitting_own_file(file, root.child_value("filename")),
                                       file, result.remarks);
    if (!image_file) continue;
    AnnotatedImage image{.file = *image_file,
                         .labels_file = file,
                         .width = root.child("size").child("width").text().as_double(),
                         .height = root.child("size").child("height").text().as_double()};
    if (const auto listed = splits.find(pairing_key(file)); listed != splits.end()) {
      image.split = listed->second;
      result.listed_splits.insert(listed->second);
    } else if (splits.empty()) {
      image.split = split_by_folders(file);
    }
    for (int number = 1; const pugi::xml_node object : root.children("object")) {
      const std::string place = fmt::format("{}, object {}", file, number++);
      image.boxes.push_back(read_object(object, place, result.remarks));
    }
    result.images.push_back(std::move(image));
  }
  result.classes = classes_in(result.images);
  return result;
}

}  // namespace

BoxFormat voc_format() {
  return {.name = "Pascal VOC",
          .recognises = [](const Source& source) { return has_xml_with_root(source, voc_root); },
          .read = read_voc};
}

}  // namespace brood::datasets
