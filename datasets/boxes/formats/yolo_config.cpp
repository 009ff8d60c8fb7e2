#include "datasets/boxes/formats/yolo_config.hpp"

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <boost/algorithm/string.hpp>

#include "datasets/tables/table.hpp"

namespace brood::datasets {
namespace {

using ClassNames = std::map<int, std::string>;

std::string lower_name_of(const std::string& file) {
  return boost::to_lower_copy(fs::path(file).filename().string());
}

bool is_names_file(const std::string& file) {
  const std::string name = lower_name_of(file);
  if (name == "info.labels" || name == "bounding_boxes.labels") return false;  // Edge Impulse's.
  return name == "classes.txt" || name.ends_with(".names") || name.ends_with(".labels");
}

bool has_usual_name(const std::string& file) {
  const std::string stem = fs::path(lower_name_of(file)).stem();
  return stem == "data" || stem == "dataset" || stem == "obj";
}

/// A team's folders hold other YAML files too, some of which no parser takes.
bool speaks_of_yolo_data(const std::string& text) {
  return std::ranges::any_of(lines_of(text), [](const std::string& line) {
    const std::string key =
        boost::trim_copy_if(line.substr(0, line.find_first_of(":=")), boost::is_any_of(" \t{\"'"));
    return key == "names" || key == "train" || key == "kpt_shape";
  });
}

/// Empty if it has no value, where yaml-cpp would give "null".
std::string string_in(const YAML::Node& node) {
  return node.IsNull() ? "" : node.as<std::string>();
}

std::vector<std::string> strings_in(const YAML::Node& node) {
  if (node.IsNull()) return {};
  if (!node.IsSequence()) return {string_in(node)};
  std::vector<std::string> strings;
  for (const YAML::Node& element : node) strings.push_back(string_in(element));
  return strings;
}

void parse_yaml(const Source& source, YoloConfig& config) try {
  const YAML::Node root = YAML::Load(boost::join(lines_of(source.read(config.file)), "\n"));
  if (!root.IsMap()) return;
  for (const auto& entry : root) {
    const auto key = entry.first.as<std::string>("");
    const YAML::Node value = entry.second;
    if (const auto split = split_named(key); split && !value.IsMap()) {
      std::ranges::copy(strings_in(value), std::back_inserter(config.splits[*split]));
    } else if (key == "path" && value.IsScalar()) {
      config.root = boost::replace_all_copy(value.Scalar(), "\\", "/");
    } else if (key == "kpt_shape") {
      config.has_keypoints = !value.IsNull();
    } else if (key == "names" && value.IsMap()) {
      for (const auto& name : value) config.names[name.first.as<int>()] = string_in(name.second);
    } else if (key == "names" && !(value.IsScalar() && is_names_file(value.Scalar()))) {
      for (const std::string& name : strings_in(value))
        config.names.emplace(config.names.size(), name);
    }
  }
} catch (const YAML::Exception& error) {
  throw Error("cannot read {}: {}", source.path_of(config.file), error.what());
}

/// Its lines are `key = value`. Its `names` are found as any other file of names is.
void parse_darknet_data(const Source& source, YoloConfig& config) {
  for (const std::string& whole_line : lines_of(source.read(config.file))) {
    const std::string line = whole_line.substr(0, whole_line.find('#'));
    const std::size_t equals = line.find('=');
    if (equals == std::string::npos) continue;
    if (const auto split = split_named(boost::trim_copy(line.substr(0, equals))))
      config.splits[*split].push_back(boost::trim_copy(line.substr(equals + 1)));
  }
}

YoloConfig parse_config(const Source& source, const std::string& file) {
  YoloConfig config{.file = file, .folder = fs::path(file).parent_path()};
  extension_of(file) == ".data" ? parse_darknet_data(source, config) : parse_yaml(source, config);
  for (auto& [split, paths] : config.splits) std::erase(paths, "");
  std::erase_if(config.splits, [](const auto& split) { return split.second.empty(); });
  return config;
}

/// Those nearest to the top, and among them those with the usual name. A study's folder may lie
/// among the data, with large files that end in `.data`.
std::vector<std::string> likeliest_configs(const Source& source) {
  constexpr std::uintmax_t most_bytes = 1 << 20;
  std::map<std::tuple<std::ptrdiff_t, bool, bool>, std::vector<std::string>> by_rank;
  for (const std::string& file : source.candidates({".yaml", ".yml", ".data"})) {
    std::error_code unknown;
    if (fs::file_size(source.folder / file, unknown) > most_bytes) continue;
    if (!source.named_file && !has_usual_name(file) && !speaks_of_yolo_data(source.read(file)))
      continue;
    by_rank[{std::ranges::count(file, '/'), extension_of(file) == ".data", !has_usual_name(file)}]
        .push_back(file);
  }
  return by_rank.empty() ? std::vector<std::string>() : by_rank.begin()->second;
}

YoloConfig read_main_file(const Source& source) {
  const std::vector<std::string> files = likeliest_configs(source);
  if (files.empty()) return {};
  YoloConfig config = parse_config(source, files.front());
  for (const std::string& file : files) {
    const YoloConfig other = parse_config(source, file);
    if (other.names != config.names || other.splits != config.splits) {
      throw Error("{} and {} differ in their classes or splits; name one of them as the data",
                  source.path_of(config.file), source.path_of(file));
    }
    if (other.folder != config.folder) config.folder.clear();
  }
  // Several exports side by side: their folders' names then tell the splits.
  if (config.folder != fs::path(config.file).parent_path()) config.splits.clear();
  return config;
}

/// Tools write one for each folder, and add to it as classes come. The longest holds for all.
ClassNames read_names_files(const Source& source) {
  ClassNames longest;
  std::string longest_file;
  for (const std::string& file : source.files) {
    if (!is_names_file(file)) continue;
    ClassNames names;
    for (const std::string& line : lines_of(source.read(file))) {
      const std::string name = boost::trim_copy(line);
      if (!name.empty()) names.emplace(names.size(), name);
    }
    const auto [own, other] = std::ranges::mismatch(names, longest);
    if (own != names.end() && other != longest.end()) {
      throw Error("class {} is {:.60} in {}, but {:.60} in {}; make the labels agree", own->first,
                  own->second, source.path_of(file), other->second, source.path_of(longest_file));
    }
    if (names.size() <= longest.size()) continue;
    longest = std::move(names);
    longest_file = file;
  }
  return longest;
}

}  // namespace

YoloConfig read_yolo_config(const Source& source) {
  YoloConfig config = read_main_file(source);
  if (config.names.empty()) config.names = read_names_files(source);
  if (!config.splits.empty()) return config;
  for (const std::string& file : source.files) {
    const fs::path path(file);
    if (path.parent_path() != config.folder || extension_of(path) != ".txt") continue;
    const auto split = split_named(path.stem());
    if (split && std::ranges::any_of(lines_of(source.read(file)), is_image_file))
      config.splits[*split].push_back(path.filename());
  }
  return config;
}

bool is_yolo_side_file(const std::string& file) {
  const std::string name = lower_name_of(file);
  return is_names_file(name) || name.starts_with("readme") || name.starts_with("licen") ||
         split_named(fs::path(name).stem()).has_value();
}

}  // namespace brood::datasets
