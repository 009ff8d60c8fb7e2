#include "tasks/images/ball_detector/patches.hpp"

#include <algorithm>
#include <boost/algorithm/string.hpp>

#include "datasets/images/one_range.hpp"
#include "datasets/shards/shards.hpp"
#include "tasks/images/data/mixing.hpp"
#include "tasks/images/data/packing.hpp"

namespace brood::ball {
namespace {

bool has_circle(const datasets::Example& packed) { return packed.target.size() > 1; }

void count_training_patches(const datasets::ImageSet& packed, Json& summary) {
  summary["patches"] = packed.size();
  summary["circles"] = std::ranges::count_if(packed.examples, has_circle);
}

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

std::vector<float> packed_target(const datasets::LabelledImage& patch) {
  const auto label = static_cast<float>(patch.label);
  if (!patch.circle) return {label};
  const auto [x, y, r] =
      outputs_for(*patch.circle, {.height = patch.image.height, .width = patch.image.width});
  return {label, x, y, r};
}

datasets::ImageSet patches_for(const Json& settings, datasets::ImageSet packed) {
  const bool finds_circles = role_in(settings) == Role::positioner;
  const int outputs = outputs_of(role_in(settings));
  if (finds_circles) std::erase_if(packed.examples, std::not_fn(has_circle));
  for (datasets::Example& patch : packed.examples) {
    if (finds_circles) patch.target.erase(patch.target.begin());
    patch.target.resize(outputs);
  }
  return packed;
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

datasets::LabelledImages read_patches_in_one_range(const fs::path& path,
                                                   datasets::PatchReading reading) {
  return datasets::read_in_one_range(reading.images, [&](const datasets::ImageReading& images) {
    reading.images = images;
    return datasets::read_patches(path, reading);
  });
}

Data load_patches(const Json& settings, const fs::path& path, const fs::path& shards) {
  const datasets::PatchReading reading = reading_for(settings);
  const auto target_of = [&](const datasets::LabelledImage& patch) {
    return reading.needs_others || patch.circle ? packed_target(patch) : std::vector<float>();
  };
  Data data = images::pack_images(read_patches_in_one_range(path, reading), shards, target_of);
  count_training_patches(datasets::map_shards(data.training, Split::train, shards), data.summary);
  return data;
}

void mix_patches(const Json& settings, Data& data, const DataFiles& earlier,
                 const fs::path& shards) {
  const datasets::PatchReading reading = reading_for(settings);
  const auto old = datasets::map_data_file(earlier.training, Split::train, earlier.shards).examples;
  const auto is_ball = [](const datasets::Example& patch) { return patch.target[0] > 0; };
  if ((reading.needs_circles && std::ranges::none_of(old, has_circle)) ||
      (reading.needs_others && std::ranges::all_of(old, is_ball)))
    throw Misuse("the earlier study has no patches for this role; drop --keep-data");
  const auto keep_label = [](std::vector<float>&, const images::Labels&, int) {};
  const datasets::ImageSet train = images::mix_shards(data, earlier, shards, keep_label);
  count_training_patches(train, data.summary);
}

}  // namespace brood::ball
