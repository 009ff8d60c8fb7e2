#include "datasets/boxes/proposals.hpp"

#include <algorithm>
#include <boost/url/encode.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>
#include <pugixml.hpp>
#include <sstream>

#include "common/json.hpp"
#include "common/utf8_names.hpp"
#include "common/zip_writer.hpp"
#include "datasets/boxes/model_labels.hpp"

namespace brood::datasets {
namespace {

constexpr const char* cvat_labels = "annotations.xml";
constexpr const char* cvat_zip = "for-cvat.zip";

std::string xml_text(const pugi::xml_document& document, unsigned flags = pugi::format_default) {
  std::ostringstream text;
  document.save(text, "  ", flags);
  return text.str();
}

/// CVAT finds no image in a subfolder, and tools differ on other signs in a name.
std::string flat_stem(const std::string& name) {
  std::string stem = fs::path(name).replace_extension();
  std::ranges::replace_if(
      stem, [](unsigned char one) { return one < 128 && std::isalnum(one) == 0 && one != '_'; },
      '-');
  constexpr std::size_t longest = 200;
  // Through JSON, bytes that are no UTF-8 become characters that every format can hold.
  return Json::parse(to_text(stem.substr(stem.size() - std::min(stem.size(), longest))));
}

}  // namespace

Proposals::Proposals(fs::path folder, std::string_view format, std::vector<std::string> classes)
    : folder_(std::move(folder)), format_(format), classes_(std::move(classes)) {
  if (fs::exists(folder_) && !(fs::is_directory(folder_) && fs::is_empty(folder_)))
    throw Misuse("--out must name a new or empty folder, which {} is not", folder_.string());
}

fs::path Proposals::add(const std::string& name, const Image& image,
                        std::vector<ProposedBox> boxes) {
  std::string stem = flat_stem(name);
  for (int copy = 2; !names_.insert(plain_name(stem)).second; ++copy)
    stem = fmt::format("{}-{}", flat_stem(name), copy);
  frames_.push_back({stem + ".png", image.width, image.height, std::move(boxes)});
  const fs::path file = folder_ / "images" / frames_.back().name;
  fs::create_directories(file.parent_path());
  write_file(file, encode_png(image));
  return file;
}

std::string Proposals::finish() const {
  const auto path = [&](std::string_view file) { return (folder_ / file).string(); };
  if (format_ == "cvat") {
    mark_as_model_labelled(folder_, write_cvat());
    zip_for_cvat();
    return fmt::format(
        "In a CVAT project, import the dataset {} as CVAT 1.1. Export it as CVAT for images, with "
        "its images.",
        path(cvat_zip));
  }
  if (format_ == "label-studio") {
    mark_as_model_labelled(folder_, write_label_studio());
    return fmt::format(
        "Let Label Studio serve the local files in {}, give a project the labelling configuration "
        "{}, and import {}. Save its JSON export beside that file.",
        folder_.string(), path("labelling-config.xml"), path("tasks.json"));
  }
  mark_as_model_labelled(folder_, format_ == "coco" ? write_coco() : write_yolo());
  return fmt::format("Check the boxes in any tool that reads {}, and then delete {}.",
                     format_ == "coco" ? "COCO" : "YOLO", path(model_labels_marker));
}

std::vector<std::string> Proposals::write_yolo() const {
  // A JSON list is YAML too.
  write_file(folder_ / "data.yaml", fmt::format("train: images\nnames: {}\n", to_text(classes_)));
  fs::create_directories(folder_ / "labels");
  std::vector<std::string> files;
  for (const ProposedFrame& frame : frames_) {
    std::string lines;
    for (const auto& [label, area, score] : frame.boxes) {
      lines += fmt::format("{} {:.6f} {:.6f} {:.6f} {:.6f}\n", label,
                           (area.left + area.width / 2) / frame.width,
                           (area.top + area.height / 2) / frame.height, area.width / frame.width,
                           area.height / frame.height);
    }
    files.push_back("labels" / fs::path(frame.name).replace_extension(".txt"));
    write_file(folder_ / files.back(), lines);
  }
  return files;
}

std::vector<std::string> Proposals::write_coco() const {
  Json::array_t categories;
  Json::array_t images;
  Json::array_t annotations;
  for (const std::string& name : classes_)
    categories.push_back({{"id", categories.size() + 1}, {"name", name}});
  for (const ProposedFrame& frame : frames_) {
    images.push_back({{"id", images.size() + 1},
                      {"file_name", frame.name},
                      {"width", frame.width},
                      {"height", frame.height}});
    for (const auto& [label, area, score] : frame.boxes) {
      annotations.push_back({{"id", annotations.size() + 1},
                             {"image_id", images.size()},
                             {"category_id", label + 1},
                             {"bbox", {area.left, area.top, area.width, area.height}},
                             {"area", area.width * area.height},
                             {"iscrowd", 0}});
    }
  }
  const Json all{{"categories", categories}, {"images", images}, {"annotations", annotations}};
  write_file(folder_ / "annotations.json", to_text(all, 1) + '\n');
  return {"annotations.json"};
}

std::vector<std::string> Proposals::write_cvat() const {
  pugi::xml_document document;
  pugi::xml_node root = document.append_child("annotations");
  root.append_child("version").text() = "1.1";
  pugi::xml_node labels = root.append_child("meta").append_child("task").append_child("labels");
  for (const std::string& name : classes_)
    labels.append_child("label").append_child("name").text() = name.c_str();
  for (int id = 0; const ProposedFrame& frame : frames_) {
    pugi::xml_node image = root.append_child("image");
    image.append_attribute("id") = id++;
    image.append_attribute("name") = frame.name.c_str();
    image.append_attribute("width") = frame.width;
    image.append_attribute("height") = frame.height;
    for (const auto& [label, area, score] : frame.boxes) {
      pugi::xml_node box = image.append_child("box");
      box.append_attribute("label") = classes_.at(label).c_str();
      box.append_attribute("source") = "auto";
      box.append_attribute("occluded") = 0;
      for (const auto& [name, edge] :
           {std::pair("xtl", area.left), std::pair("ytl", area.top),
            std::pair("xbr", area.left + area.width), std::pair("ybr", area.top + area.height)})
        box.append_attribute(name) = fmt::format("{:.2f}", edge).c_str();
    }
  }
  write_file(folder_ / cvat_labels, xml_text(document));
  return {cvat_labels};
}

void Proposals::zip_for_cvat() const {
  std::vector<std::string> files{cvat_labels, std::string(model_labels_marker)};
  for (const ProposedFrame& frame : frames_) files.push_back("images/" + frame.name);
  const Utf8Names names;
  NewFile zip(folder_ / cvat_zip);
  ZipWriter writer;
  for (const std::string& file : files) {
    const std::string bytes = read_file(folder_ / file);
    writer.begin_file(file, bytes.size(), std::time(nullptr));
    writer.write(bytes);
    zip.write(writer.take());
  }
  writer.close();
  zip.write(writer.take());
  zip.commit();
}

std::vector<std::string> Proposals::write_label_studio() const {
  pugi::xml_document configuration;
  pugi::xml_node view = configuration.append_child("View");
  pugi::xml_node image = view.append_child("Image");
  image.append_attribute("name") = "image";
  image.append_attribute("value") = "$image";
  image.append_attribute("zoomControl") = true;
  pugi::xml_node labels = view.append_child("RectangleLabels");
  labels.append_attribute("name") = "label";
  labels.append_attribute("toName") = "image";
  for (const std::string& name : classes_)
    labels.append_child("Label").append_attribute("value") = name.c_str();
  write_file(folder_ / "labelling-config.xml",
             xml_text(configuration, pugi::format_indent | pugi::format_no_declaration));

  Json::array_t tasks;
  for (const ProposedFrame& frame : frames_) {
    Json::array_t results;
    for (const auto& [label, area, score] : frame.boxes) {
      const Json in_per_cent{{"x", 100 * area.left / frame.width},
                             {"y", 100 * area.top / frame.height},
                             {"width", 100 * area.width / frame.width},
                             {"height", 100 * area.height / frame.height},
                             {"rotation", 0},
                             {"rectanglelabels", Json::array({classes_.at(label)})}};
      results.push_back({{"id", fmt::format("box{}", results.size() + 1)},
                         {"type", "rectanglelabels"},
                         {"from_name", "label"},
                         {"to_name", "image"},
                         {"original_width", frame.width},
                         {"original_height", frame.height},
                         {"image_rotation", 0},
                         {"score", score},
                         {"value", in_per_cent}});
    }
    const std::string address = "/data/local-files/?d=images/" +
                                boost::urls::encode(frame.name, boost::urls::unreserved_chars);
    const Json prediction{{"model_version", proposing_model}, {"result", results}};
    tasks.push_back({{"data", {{"image", address}}}, {"predictions", Json::array({prediction})}});
  }
  write_file(folder_ / "tasks.json", to_text(tasks, 1) + '\n');
  return {"tasks.json"};
}

}  // namespace brood::datasets
