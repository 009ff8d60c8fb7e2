#include "tasks/images/frame_detector/loading.hpp"

#include <fmt/ranges.h>

#include <map>

#include "common/log.hpp"
#include "datasets/boxes/classes.hpp"
#include "datasets/images/one_range.hpp"
#include "datasets/shards/shards.hpp"
#include "tasks/images/data/mixing.hpp"
#include "tasks/images/frame_detector/boxes.hpp"
#include "tasks/images/frame_detector/input_size.hpp"
#include "tasks/images/frame_detector/traits.hpp"
#include "tasks/images/frame_detector/within_ram.hpp"
#include "tasks/images/running.hpp"
#include "tasks/images/scoring/commands.hpp"

namespace brood::frames {
namespace {

using datasets::Frame;

/// Every machine maps the training frames once, whatever its number of slots.
constexpr double most_training_bytes = 2.4e9;
constexpr double most_held_out_bytes = 1e9;  // For each of the other two splits.

/// The size of most frames, to which others are stretched. It is gray if all frames are.
Shape usual_shape(const std::vector<Frame>& frames) {
  std::map<std::pair<int, int>, int> counts;
  for (const Frame& frame : frames) ++counts[{frame.height, frame.width}];
  const auto [height, width] =
      std::ranges::max_element(counts, {}, [](const auto& size) { return size.second; })->first;
  return {.height = height,
          .width = width,
          .channels = std::ranges::max(frames, {}, &Frame::channels).channels};
}

Shape shrunk(Shape shape, double most_pixels) {
  const double factor = std::min(1.0, std::sqrt(most_pixels / shape.pixels()));
  const auto side = [&](int full) {
    return std::max(1, static_cast<int>(std::lround(factor * full)));
  };
  return {.height = side(shape.height), .width = side(shape.width), .channels = shape.channels};
}

FrameLabels labels_of(const Frame& frame) {
  const auto as_fractions = [&](const datasets::Box& box) {
    return Box{.label = box.label,
               .x = static_cast<float>(box.x / frame.width),
               .y = static_cast<float>(box.y / frame.height),
               .width = static_cast<float>(box.width / frame.width),
               .height = static_cast<float>(box.height / frame.height)};
  };
  FrameLabels labels;
  for (const datasets::Box& box : frame.boxes) labels.boxes.push_back(as_fractions(box));
  for (const datasets::Box& box : frame.ignored)
    (box.is_crowd ? labels.crowds : labels.difficult).push_back(as_fractions(box));
  return labels;
}

/// Drops the boxes of classes without a new label, and leaves open the new classes that no old one
/// becomes.
void relabel_frame(std::vector<float>& target, const images::Labels& labels, int count) {
  FrameLabels frame = FrameLabels::in(target);
  for (auto* some : {&frame.boxes, &frame.crowds, &frame.difficult}) {
    for (Box& box : *some) box.label = labels.at(box.label).value_or(count);
    std::erase_if(*some, [&](const Box& box) { return box.label == count; });
  }
  for (int label = 0; label < count; ++label) {
    if (std::ranges::count(labels, std::optional(label)) == 0) frame.leave_open(label);
  }
  target = frame.as_target();
}

/// `set` has no examples yet. `labels` maps the data's classes to the set's.
images::UnpackedSplit unpacked(std::vector<const Frame*> frames, datasets::ImageSet set,
                               const images::Labels& labels) {
  for (const Frame* frame : frames) {
    std::vector<float> target = labels_of(*frame).as_target();
    relabel_frame(target, labels, static_cast<int>(set.classes.size()));
    set.examples.push_back({.name = frame->name, .target = std::move(target)});
  }
  auto image_of = [frames = std::move(frames), shape = set.shape,
                   range = set.range](std::size_t i) {
    return images::fitted(read_image(frames[i]->file, range), shape);
  };
  return {.set = std::move(set), .image_of = std::move(image_of)};
}

std::vector<const Frame*> frames_in(const datasets::LabelledFrames& data, const auto& has_split) {
  std::vector<const Frame*> frames;
  for (const Frame& frame : data.frames) {
    if (has_split(frame.split)) frames.push_back(&frame);
  }
  return frames;
}

/// The labels in the model of the data's classes, followed by those of the other classes whose
/// absence the data attests: those that it declares, or all if it has no box at all.
images::Labels attested_labels(const datasets::LabelledFrames& data,
                               const std::vector<std::string>& classes) {
  images::Labels labels = images::labels_among(classes, data.classes);
  for (int label = 0; const std::string& name : classes) {
    if (data.classes.empty() || data.class_meant_by(name)) {
      labels.emplace_back(label);
    } else {
      log::info("the data has no labels of {}, so its finds count neither way", name);
    }
    ++label;
  }
  return labels;
}

void add_traits(Data& data, const fs::path& shards) {
  Json& notes = data.summary["notes"];
  for (const std::string& stale : data.summary.value("traits", Traits()).remarks())
    std::erase(notes.get_ref<Json::array_t&>(), Json(stale));
  const datasets::ImageSet train = datasets::map_shards(data.training, Split::train, shards);
  const Traits traits =
      Traits::of(train, datasets::map_shards(data.training, Split::validation, shards));
  data.summary["traits"] = traits;
  data.summary["max_boxes"] = max_boxes_for(train);
  for (const std::string& remark : traits.remarks()) notes.push_back(remark);
}

}  // namespace

Data load_frames(const Json& settings, const fs::path& path, const fs::path& shards) {
  datasets::LabelledFrames all = datasets::read_frames(
      path, {.classes = settings.at("classes"), .skips_unknown_classes = true});
  if (std::ranges::all_of(all.frames, &Frame::is_model_labelled)) {
    throw Error(
        "{} is model-labelled, so nothing in it can validate a model; check its boxes in a "
        "labelling tool, and bring that tool's export",
        path.string());
  }
  for (const Split split : {Split::train, Split::validation}) {
    const auto has_box = [&](const Frame& one) { return one.split == split && !one.boxes.empty(); };
    if (std::ranges::none_of(all.frames, has_box))
      throw Error("the {} split of {} has no box to find", name_of(split), path.string());
  }
  const ValueRange range = datasets::choose_range(all);
  remark_on_small_boxes(all, settings);

  Shape native = usual_shape(all.frames);
  if (settings.value("colour", "") == "gray") native.channels = 1;
  const auto affordable_pixels = [&](Split split) {
    const auto count = std::max<double>(
        1, static_cast<double>(std::ranges::count(all.frames, split, &Frame::split)));
    return (split == Split::train ? most_training_bytes : most_held_out_bytes) / native.channels /
           count;
  };
  const double useful_pixels = most_input_pixels(settings, native.channels);
  const Shape stored = shrunk(native, std::min(useful_pixels, affordable_pixels(Split::train)));
  // Scaled only once, held-out frames give the figures that `brood evaluate` does.
  const auto shape_of = [&](Split split) {
    return split == Split::train
               ? stored
               : shrunk(native, std::max<double>(stored.pixels(), affordable_pixels(split)));
  };

  // The settings may ask for a class that the data declares, but never labels.
  images::Labels labelled(all.classes.size());
  for (const Frame& frame : all.frames) {
    for (const datasets::Box& box : frame.boxes) labelled[box.label] = box.label;
  }
  const auto split_of = [&](Split split) {
    return unpacked(frames_in(all, [&](Split own) { return own == split; }),
                    {.shape = shape_of(split), .classes = all.classes, .range = range}, labelled);
  };
  Data data = images::pack_shards(split_of, shards);
  std::vector<std::string> notes = all.remarks.sentences();
  if (stored != native)
    notes.push_back(
        fmt::format("Frames are kept at {}x{} for training.", stored.width, stored.height));
  data.summary = {{"shape", datasets::sizes_of(stored)},
                  {"classes", all.classes},
                  {"classes_by_number", all.classes_by_number},
                  {"notes", notes}};
  for (std::size_t i = 0; i < labelled.size(); ++i) {
    if (!labelled[i]) data.summary["unlabelled"].push_back(all.classes[i]);
  }
  data.fingerprint = std::move(all.fingerprint);
  add_traits(data, shards);
  return data;
}

void mix_frames(const Json& settings, Data& data, const DataFiles& earlier,
                const fs::path& shards) {
  images::mix_shards(data, earlier, shards, relabel_frame, settings.at("classes"));
  add_traits(data, shards);
}

void require_classes(const Json& settings, const std::vector<std::string>& classes) {
  for (const std::string word : settings.at("classes")) {
    if (images::class_named(classes, word) || datasets::class_number(word)) continue;
    throw SettingError(
        "classes",
        fmt::format("names {}, which the data lacks; brood data lists its classes", word));
  }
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

datasets::LabelledFrames read_for_scoring(const EvaluateRequest& request) {
  return datasets::read_frames(request.data,
                               {.complete_splits = images::ChosenSplit::needs_splitting(request),
                                .skips_model_labelled = true});
}

Shape shape_for_pictures(const datasets::LabelledFrames& all) {
  return shrunk(usual_shape(all.frames), 320 * 240);
}

images::NamedSplit packed_for_scoring(const datasets::LabelledFrames& all,
                                      const EvaluateRequest& request, Shape input, ValueRange range,
                                      const std::vector<std::string>& classes) {
  for (const std::string& note : all.remarks.sentences()) log::info("{}", note);
  const auto is_labelled = [&](const std::string& name) {
    return all.class_meant_by(name).has_value();
  };
  if (!all.classes.empty() && std::ranges::none_of(classes, is_labelled)) {
    throw Error("{} has the classes {}, but the model finds {}", request.data.string(),
                fmt::join(all.classes, ", "), fmt::join(classes, ", "));
  }
  const images::Labels labels = attested_labels(all, classes);
  for (std::size_t i = 0; i < all.classes.size(); ++i) {
    if (!labels[i])
      log::warn("the model has no class {}, so its boxes do not count", all.classes[i]);
  }

  const images::ChosenSplit split(request, all.has_own_splits);
  const auto [set, image_of] =
      unpacked(frames_in(all, [&](Split own) { return split.has(own); }),
               {.shape = input, .classes = classes, .range = range}, labels);
  const TemporaryFolder shards;
  datasets::ShardIndex index;
  index.add(Split::test, set, image_of, shards.path());
  return {.name = split.name(),
          .images = datasets::map_shards(index.bytes(), Split::test, shards.path())};
}

}  // namespace brood::frames
