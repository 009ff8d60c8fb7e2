#include "tasks/images/frame_detector/unlabelled.hpp"

#include <unordered_set>

#include "common/mapped_file.hpp"
#include "datasets/video/frame_sample.hpp"
#include "tasks/images/data/teaching.hpp"
#include "tasks/images/frame_detector/other_detector.hpp"
#include "tasks/images/running.hpp"

namespace brood::frames {
namespace {

/// A teacher takes some seconds for so many, and a video's further frames would be near copies.
constexpr std::size_t most_unlabelled_frames = 2000;
constexpr std::size_t most_unlabelled_bytes = 1'000'000'000;
constexpr double doubtful_share_of_threshold = 0.4;
constexpr double threshold_of_other_detector = 0.5;

std::unordered_set<std::uint32_t> labelled_digests(const Data& data, const fs::path& shards) {
  std::unordered_set<std::uint32_t> digests;
  for (const Split split : all_splits) {
    const auto images =
        datasets::map_shards(split == Split::test ? data.test : data.training, split, shards);
    for (const datasets::Example& example : images.examples) digests.insert(example.digest);
  }
  return digests;
}

/// As the user's data numbers its classes, or else in the study's order.
std::map<int, std::string> numbered_classes(const Json& summary) {
  auto numbered = summary.value("classes_by_number", std::map<int, std::string>());
  return numbered.empty() ? in_order(summary.at("classes")) : numbered;
}

}  // namespace

FrameLabels taught_labels(const std::vector<Box>& found, const std::vector<double>& thresholds) {
  FrameLabels labels;
  for (const Box& box : found) {
    const double threshold = thresholds.at(box.label);
    if (box.score >= doubtful_share_of_threshold * threshold)
      (box.score >= threshold ? labels.boxes : labels.difficult).push_back(box);
  }
  return labels;
}

void add_unlabelled_frames(Data& data, const fs::path& path, const fs::path& shards) {
  datasets::ImageSet set = datasets::map_shards(data.training, Split::train, shards);
  set.examples.clear();
  const std::size_t frame_bytes = set.shape.size();
  const datasets::FrameSample sample(
      {path}, std::min(most_unlabelled_frames, most_unlabelled_bytes / frame_bytes), set.range);
  const auto labelled = labelled_digests(data, shards);

  // A video gives its frames only in order, and shards are written from several threads.
  const fs::path pixels_file = shards / "unlabelled-pixels";
  NewFile pixels(pixels_file);
  std::vector<datasets::Frame> frames;
  sample.visit("reading unlabelled frames", [&](datasets::SampledFrame one) {
    Image& image = one.frame.image;
    if (labelled.contains(image.source.digest)) return;
    frames.push_back({.name = one.name, .width = image.width, .height = image.height});
    set.examples.push_back({.name = one.name, .target = {}, .digest = image.source.digest});
    const Image fitted = images::fitted(std::move(image), set.shape);
    pixels.write({reinterpret_cast<const char*>(fitted.pixels.data()), frame_bytes});
  });
  if (frames.empty())
    throw Error("{} has no readable frame that the labelled data lacks", path.string());
  pixels.commit();
  const auto mapped = map_file(pixels_file);
  fs::remove(pixels_file);
  const auto* const bytes = reinterpret_cast<const std::uint8_t*>(mapped->data());
  for (std::size_t i = 0; i < set.size(); ++i)
    set.examples[i].pixels = {bytes + i * frame_bytes, frame_bytes};

  const bool has_boxes = datasets::holds_found_boxes(path);
  if (has_boxes) {
    const auto found = in_classes(
        datasets::read_found_boxes(path, frames, frames.size(), numbered_classes(data.summary)),
        set.classes, path);
    const std::vector thresholds(set.classes.size(), threshold_of_other_detector);
    for (std::size_t i = 0; i < set.size(); ++i)
      set.examples[i].target = taught_labels(found[i], thresholds).as_target();
  }
  auto index = datasets::ShardIndex::from(data.training);
  index.set_unlabelled(set, [&](std::size_t i) { return set.image(i); }, has_boxes, shards);
  data.training = index.bytes();
  data.training_shards = index.shards();
  data.summary[images::needs_teacher_key] = !has_boxes;
  data.summary["notes"].push_back(fmt::format(
      "Training also has {} of the {} unlabelled frames, with the boxes of {}.", set.size(),
      sample.all_frames(),
      has_boxes ? "the detector that wrote the files beside them" : "the study's leading network"));
}

}  // namespace brood::frames
