#include "tasks/images/frame_detector/loading.hpp"

#include <fmt/ranges.h>

#include <map>

#include "common/log.hpp"
#include "datasets/shards/shards.hpp"
#include "tasks/images/frame_detector/boxes.hpp"
#include "tasks/images/image_problem.hpp"
#include "tasks/images/mixing.hpp"
#include "tasks/images/running.hpp"
#include "tasks/images/scoring/commands.hpp"

namespace brood::frames {
namespace {

using datasets::Frame;

/// No useful network spends less on a pixel, so a larger frame would serve none.
constexpr double least_macs_per_pixel = 100;
/// Every machine maps the training frames once, whatever its number of slots.
constexpr double most_training_bytes = 2.4e9;
constexpr double most_test_bytes = 1e9;

/// That of most frames. Others are stretched to it.
Shape usual_shape(const std::vector<Frame>& frames) {
  std::map<std::pair<int, int>, int> counts;
  for (const Frame& frame : frames) ++counts[{frame.height, frame.width}];
  const auto [height, width] =
      std::ranges::max_element(counts, {}, [](const auto& size) { return size.second; })->first;
  return {.height = height, .width = width, .channels = 3};
}

Shape shrunk(Shape shape, double most_pixels) {
  const double factor = std::min(1.0, std::sqrt(most_pixels / shape.pixels()));
  const auto side = [&](int full) {
    return std::max(1, static_cast<int>(std::lround(factor * full)));
  };
  return {.height = side(shape.height), .width = side(shape.width), .channels = shape.channels};
}

/// `labels` maps the data's classes to the set's.
images::UnpackedSplit unpacked(std::vector<const Frame*> frames, Shape shape,
                               const std::vector<std::string>& classes,
                               const std::vector<std::optional<int>>& labels) {
  datasets::ImageSet set{.shape = shape, .classes = classes};
  for (const Frame* frame : frames) {
    std::vector<float> target;
    for (const datasets::Box& box : frame->boxes) {
      const std::optional<int> label = labels.at(box.label);
      if (!label) continue;
      append_box(target, {.label = *label,
                          .x = static_cast<float>(box.x / frame->width),
                          .y = static_cast<float>(box.y / frame->height),
                          .width = static_cast<float>(box.width / frame->width),
                          .height = static_cast<float>(box.height / frame->height)});
    }
    set.examples.push_back({.name = frame->name, .target = std::move(target)});
  }
  return {.set = std::move(set), .image_of = [frames = std::move(frames), shape](std::size_t i) {
            return images::fitted(read_image(frames[i]->file), shape);
          }};
}

std::vector<const Frame*> frames_in(const datasets::LabelledFrames& data, const auto& has_split) {
  std::vector<const Frame*> frames;
  for (const Frame& frame : data.frames) {
    if (has_split(frame.split)) frames.push_back(&frame);
  }
  return frames;
}

std::vector<std::optional<int>> labels_in(const std::vector<std::string>& classes,
                                          const datasets::LabelledFrames& data) {
  std::vector<std::optional<int>> labels;
  labels.reserve(data.classes.size());
  for (const std::string& name : data.classes) labels.push_back(images::class_named(classes, name));
  return labels;
}

}  // namespace

datasets::LabelledFrames read_frames(const Json& settings, const fs::path& path) {
  return datasets::read_frames(path, {.classes = settings.at("classes")});
}

Data load_frames(const Json& settings, const fs::path& path, const fs::path& shards) {
  datasets::LabelledFrames all = read_frames(settings, path);
  for (const Split split : {Split::train, Split::validation}) {
    const auto has_box = [&](const Frame& one) { return one.split == split && !one.boxes.empty(); };
    if (std::ranges::none_of(all.frames, has_box))
      throw Error("the {} split of {} has no box to find", name_of(split), path.string());
  }
  weights_of(settings, all.classes);  // Refuses a wrong name before the long part.

  const Shape native = usual_shape(all.frames);
  const auto tests =
      static_cast<double>(std::ranges::count(all.frames, Split::test, &Frame::split));
  const double others = static_cast<double>(all.frames.size()) - tests;
  const double useful_pixels =
      std::max(64.0 * 64, settings.at("max_macs").get<double>() / least_macs_per_pixel);
  const Shape stored = shrunk(native, std::min(useful_pixels, most_training_bytes / 3 / others));
  // Scaled only once, test frames give the figures that `brood evaluate` does.
  const Shape of_test =
      shrunk(native, std::max<double>(stored.pixels(), most_test_bytes / 3 / std::max(tests, 1.0)));

  const auto split_of = [&](Split split) {
    std::vector<std::optional<int>> same(all.classes.size());
    std::ranges::generate(same, [label = 0]() mutable { return label++; });
    return unpacked(frames_in(all, [&](Split own) { return own == split; }),
                    split == Split::test ? of_test : stored, all.classes, same);
  };
  Data data = images::pack_shards(split_of, shards);
  std::vector<std::string> notes = all.remarks.sentences();
  if (stored != native)
    notes.push_back(
        fmt::format("Frames are kept at {}x{} for training.", stored.width, stored.height));
  data.summary = {
      {"shape", datasets::sizes_of(stored)}, {"classes", all.classes}, {"notes", notes}};
  data.fingerprint = std::move(all.fingerprint);
  return data;
}

void mix_frames(const Json& /*settings*/, Data& data, const DataFiles& earlier,
                const fs::path& shards) {
  images::mix_shards(data, earlier, shards,
                     [](std::vector<float>& target, const images::Labels& labels) {
                       for (auto box : boxes_in(std::exchange(target, {}))) {
                         const std::optional<int> label = labels.at(box.label);
                         box.label = label.value_or(0);
                         if (label) append_box(target, box);
                       }
                       return true;
                     });
}

std::vector<double> weights_of(const Json& settings, const std::vector<std::string>& classes) {
  std::vector<double> weights(classes.size(), 1);
  for (const auto& [name, weight] : settings.at("class_weights").items()) {
    const auto label = images::class_named(classes, name);
    if (!label) {
      throw SettingError("class_weights", fmt::format("names {}, but the classes are {}", name,
                                                      fmt::join(classes, ", ")));
    }
    if (!weight.is_number() || weight < 0.01 || weight > 100) {
      throw SettingError(
          "class_weights",
          fmt::format("must give {} a number from 0.01 to 100, not {:.60}", name, to_text(weight)));
    }
    weights[*label] = weight;
  }
  return weights;
}

images::NamedSplit read_for_model(const EvaluateRequest& request, Shape input,
                                  const std::vector<std::string>& classes) {
  const datasets::LabelledFrames all = datasets::read_frames(
      request.data, {.complete_splits = images::ChosenSplit::needs_splitting(request)});
  for (const std::string& note : all.remarks.sentences()) log::info("{}", note);
  const std::vector<std::optional<int>> labels = labels_in(classes, all);
  if (std::ranges::count(labels, std::optional<int>()) == std::ssize(labels)) {
    throw Error("{} has the classes {}, but the model finds {}", request.data.string(),
                fmt::join(all.classes, ", "), fmt::join(classes, ", "));
  }
  for (std::size_t i = 0; i < labels.size(); ++i) {
    if (!labels[i])
      log::warn("the model has no class {}, so its boxes do not count", all.classes[i]);
  }

  const images::ChosenSplit split(request, all.has_own_splits);
  const auto [set, image_of] =
      unpacked(frames_in(all, [&](Split own) { return split.has(own); }), input, classes, labels);
  const TemporaryFolder shards;
  datasets::ShardIndex index;
  index.add(Split::test, set, image_of, shards.path());
  return {.name = split.name(),
          .images = datasets::map_shards(index.bytes(), Split::test, shards.path())};
}

}  // namespace brood::frames
