#include "tasks/images/ball_detector/patches.hpp"

#include <algorithm>
#include <boost/algorithm/string.hpp>

#include "common/bundle.hpp"
#include "common/mapped_file.hpp"
#include "tasks/images/mixing.hpp"

namespace brood::ball {
namespace {

constexpr BundleKind patches_kind{.name = "patches", .format = 1};

/// The patches of one split that a role has a target for.
struct Part {
  Split split;
  Role role;
  datasets::ImageSet patches;
};

/// A cascade has each split twice: with classes, and with the balls' circles.
std::string pack_parts(std::vector<Part> parts) {
  std::erase_if(parts, [](const Part& part) { return part.patches.size() == 0; });
  if (parts.empty()) return "";
  Json header;
  std::size_t size = 0;
  for (const auto& [split, role, patches] : parts) {
    Json names = Json::array();
    for (const datasets::Example& patch : patches.examples) names.push_back(patch.name);
    header["splits"].push_back({{"split", name_of(split)},
                                {"shape", datasets::sizes_of(patches.shape)},
                                {"outputs", outputs_of(role)},
                                {"names", std::move(names)}});
    size += patches.size() * (patches.shape.size() + outputs_of(role) * sizeof(float));
  }
  std::string bytes = patches_kind.start(std::move(header));
  bytes.reserve(bytes.size() + size);
  for (const Part& part : parts) {
    for (const auto& patch : part.patches.examples)
      bytes.append(reinterpret_cast<const char*>(patch.pixels.data()), patch.pixels.size());
    for (const auto& patch : part.patches.examples) append_numbers(bytes, patch.target);
  }
  return bytes;
}

/// A preclassifier learns from the patches of a classifier.
std::vector<Role> packed_roles(const Json& settings) {
  if (settings.at("role") == "cascade") return {Role::classifier, Role::positioner};
  return {role_in(settings) == Role::positioner ? Role::positioner : Role::classifier};
}

/// The key of a summary that counts a role's training patches.
const char* count_key(Role role) { return role == Role::positioner ? "circles" : "patches"; }

}  // namespace

Role role_in(const Json& json) {
  // A model of version 0.2 names no role.
  const std::string name =
      json.value("role", json.value("outputs", 1) == 3 ? "positioner" : "classifier");
  if (name == "positioner") return Role::positioner;
  return name == "preclassifier" ? Role::preclassifier : Role::classifier;
}

Circle circle_from(std::span<const float> outputs, Shape shape) {
  return {.x = double{outputs[0]} * shape.width,
          .y = double{outputs[1]} * shape.height,
          .r = double{outputs[2]} * shape.width / 2};
}

std::array<float, 3> outputs_for(const Circle& circle, Shape shape) {
  return {static_cast<float>(circle.x / shape.width), static_cast<float>(circle.y / shape.height),
          static_cast<float>(2 * circle.r / shape.width)};
}

std::vector<float> target_of(const datasets::LabelledImage& patch, Shape shape, Role role) {
  if (role != Role::positioner) return {static_cast<float>(patch.label)};
  if (!patch.circle) return {};
  const auto outputs = outputs_for(*patch.circle, shape);
  return {outputs.begin(), outputs.end()};
}

datasets::PatchReading reading_for(const Json& settings) {
  const std::string role = settings.at("role");
  const int side = settings.value("resize", 0);
  datasets::PatchReading reading{
      .images = {.height = side,
                 .width = side,
                 .channels = settings.value("colour", "") == "gray" ? 1 : 0},
      .needs_others = role != "positioner",
      .needs_circles = role == "positioner" || role == "cascade"};
  if (const std::string classes = settings.value("ball_class", ""); !classes.empty())
    boost::split(reading.ball_classes, classes, boost::is_any_of(","));
  return reading;
}

Data load_patches(const Json& settings, const fs::path& path, const fs::path& /*shards*/) {
  const datasets::PatchReading reading = reading_for(settings);
  datasets::LabelledImages data = datasets::read_patches(path, reading);
  Json summary{{"shape", datasets::sizes_of(data.shape)},
               {"patches", 0},
               {"circles", 0},
               {"notes", data.remarks.sentences()}};
  std::vector<Part> training;
  std::vector<Part> test;
  for (const Role role : packed_roles(settings)) {
    for (const Split split : {Split::train, Split::validation, Split::test}) {
      datasets::ImageSet set{.shape = data.shape};
      for (const datasets::LabelledImage& patch : data.images) {
        if (patch.split != split || (role == Role::positioner && !patch.circle)) continue;
        set.examples.push_back(
            {patch.name, target_of(patch, data.shape, role), patch.image.pixels});
      }
      if (split == Split::train) summary[count_key(role)] = set.size();
      (split == Split::test ? test : training).push_back({split, role, std::move(set)});
    }
  }
  return {.training = pack_parts(std::move(training)),
          .test = pack_parts(std::move(test)),
          .summary = std::move(summary),
          .fingerprint = std::move(data.fingerprint)};
}

void mix_patches(const Json& settings, Data& data, const DataFiles& earlier,
                 const fs::path& shards) {
  const fs::path own_file = shards / "unmixed.data";
  write_file(own_file, data.training);
  std::vector<Part> training;
  std::vector<Part> test;
  for (const Role role : packed_roles(settings)) {
    const auto patches_in = [&](const fs::path& file, Split split) {
      return map_patches({{"outputs", outputs_of(role)}}, file, {}, split);
    };
    const datasets::ImageSet own = patches_in(own_file, Split::train);
    const datasets::ImageSet old = images::adapted(patches_in(earlier.training, Split::train), own);
    training.push_back({Split::train, role, images::mixed(own, old, data.summary["notes"])});
    data.summary[count_key(role)] = training.back().patches.size();
    training.push_back({Split::validation, role, patches_in(own_file, Split::validation)});
    if (earlier.test)
      test.push_back(
          {Split::test, role, images::adapted(patches_in(*earlier.test, Split::test), own)});
  }
  data.training = pack_parts(std::move(training));
  data.earlier_test = pack_parts(std::move(test));
  fs::remove(own_file);
}

datasets::ImageSet map_patches(const Json& settings, const fs::path& file,
                               const fs::path& /*shards*/, Split split) {
  const auto mapped = map_file(file);
  std::string_view bytes = *mapped;
  const Json header = patches_kind.open(bytes);
  for (const Json& part : header.at("splits")) {
    const Shape shape = datasets::shape_from(part.at("shape"));
    const Json& names = part.at("names");
    const int outputs = part.at("outputs");
    const auto pixels = take_bytes(bytes, names.size() * shape.size());
    if (part.at("split") != name_of(split) || outputs != outputs_of(role_in(settings))) {
      take_bytes(bytes, names.size() * outputs * sizeof(float));
      continue;
    }
    datasets::ImageSet set{.shape = shape, .storage = {mapped}};
    for (const Json& name : names) {
      set.examples.push_back({.name = name,
                              .target = take_numbers<float>(bytes, outputs),
                              .pixels = pixels.subspan(set.size() * shape.size(), shape.size())});
    }
    return set;
  }
  if (split == Split::test) return {};
  throw Error("{} has no {} patches for this role", file.string(), name_of(split));
}

}  // namespace brood::ball
