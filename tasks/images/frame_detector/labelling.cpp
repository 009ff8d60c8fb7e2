#include "tasks/images/frame_detector/labelling.hpp"

#include <ostream>

#include "common/csv_output.hpp"
#include "common/log.hpp"
#include "datasets/boxes/proposals.hpp"
#include "datasets/images/look.hpp"
#include "datasets/video/frame_sample.hpp"
#include "tasks/images/frame_detector/head.hpp"
#include "tasks/images/scoring/commands.hpp"

namespace brood::frames {
namespace {

using datasets::Look;

constexpr std::size_t least_frames_to_look_at = 3000;
constexpr std::size_t most_training_looks = 1000;
/// Frames that differ more show different scenes. Without this bound, the oddest frames would win.
constexpr double other_scene = 0.3;

Look look_with(const Image& frame, const std::vector<Box>& boxes) {
  std::vector<Look::Object> objects;
  objects.reserve(boxes.size());
  for (const Box& box : boxes) objects.push_back({box.label, box.area_in(1, 1)});
  Look look(frame);
  look.set_objects(std::move(objects));
  return look;
}

std::vector<Look> training_looks(const LabelRequest& request) {
  if (!request.trained_on) return {};
  const auto train = datasets::map_data_file(request.trained_on->training, Split::train,
                                             request.trained_on->shards);
  std::vector<Look> looks;
  for (std::size_t i = 0; i < train.size(); i += train.size() / most_training_looks + 1)
    looks.push_back(look_with(train.image(i), FrameLabels::in(train[i].target).boxes));
  return looks;
}

/// A box at its class's threshold adds most, and one at a third of it or far above adds nothing.
double doubt_about(const std::vector<Box>& found, const std::vector<double>& thresholds) {
  double sum = 0;
  for (const Box& box : found)
    sum += std::max(0.0, 1 - 1.5 * std::abs(box.score / thresholds[box.label] - 1));
  return sum / (sum + 2);
}

std::vector<Box> called_among(std::vector<Box> found, const std::vector<double>& thresholds) {
  std::erase_if(found, [&](const Box& box) { return box.score < thresholds[box.label]; });
  return found;
}

/// A frame that may be chosen.
struct FrameToLabel {
  Look look;         // With the boxes that the model finds.
  double doubt = 0;  // From 0 to 1.
};

/// The sorted indices of up to `count` frames that are doubtful, and unlike each other and the
/// `known`. A tenth are frames in which the model finds nothing, as those hide the objects that it
/// misses.
std::vector<std::size_t> choose_frames(const std::vector<FrameToLabel>& frames,
                                       const std::vector<Look>& known, std::size_t count) {
  // For each frame, the distance to the nearest one that has labels or will get them.
  std::vector<double> novelty(frames.size(), other_scene);
  const auto take_into_account = [&](const Look& labelled) {
    for (std::size_t i = 0; i < frames.size(); ++i)
      novelty[i] = std::min(novelty[i], frames[i].look.distance(labelled));
  };
  std::ranges::for_each(known, take_into_account);

  std::vector<std::size_t> left(frames.size());
  std::iota(left.begin(), left.end(), 0);
  std::vector<std::size_t> chosen;
  std::size_t empty_ones = 0;
  while (chosen.size() < count && !left.empty()) {
    const bool wants_empty = 10 * empty_ones + 2 <= chosen.size();
    const auto best = std::ranges::max_element(left, {}, [&](std::size_t i) {
      // The share of empty frames gives way before a copy is taken.
      const double fit = frames[i].look.has_objects() == wants_empty ? 0.05 : 1;
      return fit * (std::max(0.0, novelty[i]) + 1e-6) * (0.5 + frames[i].doubt);
    });
    const Look& look = frames[chosen.emplace_back(*best)].look;
    left.erase(best);
    if (!look.has_objects()) ++empty_ones;
    take_into_account(look);
  }
  std::ranges::sort(chosen);
  return chosen;
}

}  // namespace

void propose_labels(const RunnableModel& model, const LabelRequest& request, std::ostream& out) {
  images::head_of(make_head, model, {});  // Refuses a damaged model.
  const Classes classes = classes_in(model.description);
  if (classes.thresholds.size() != classes.names.size())
    throw Error("{} holds no thresholds", model.name);
  datasets::Proposals proposals(request.out, request.format, classes.names);
  const auto count = static_cast<std::size_t>(request.count);
  const datasets::FrameSample sample(request.paths, std::max(least_frames_to_look_at, 10 * count),
                                     images::range_in(model.description));
  const auto trained_on = images::TrainingRecord::in(model.description);

  std::vector<FrameToLabel> frames;
  std::vector<std::size_t> indices;  // In the sample, for each of those frames.
  std::map<std::size_t, std::vector<Box>> called;
  sample.visit("looking at frames", [&](const datasets::SampledFrame& one) {
    const Image& image = one.frame.image;
    const bool is_blank =
        std::ranges::adjacent_find(image.pixels, std::not_equal_to()) == image.pixels.end();
    if (is_blank || trained_on.has({.name = {}, .target = {}, .digest = image.source.digest}))
      return;
    const std::vector<Box> found = find_in(image, model, static_cast<int>(classes.names.size()));
    called[one.index] = called_among(found, classes.thresholds);
    frames.push_back({look_with(image, called[one.index]), doubt_about(found, classes.thresholds)});
    indices.push_back(one.index);
  });
  if (frames.empty())
    throw Error(
        "there is no frame to label, other than blank ones and those that {} was trained on",
        model.name);

  std::vector<std::size_t> chosen = choose_frames(frames, training_looks(request), count);
  for (std::size_t& one : chosen) one = indices[one];
  out << "file,source,frame,seconds,boxes\n";
  const auto write = [&](const datasets::SampledFrame& one) {
    const auto& [number, seconds, image] = one.frame;
    std::vector<datasets::ProposedBox> boxes;
    for (const Box& box : called.at(one.index))
      boxes.push_back({box.label, box.area_in(image.width, image.height), box.score});
    out << fmt::format(
        "{},{},{},{}\n", csv_path(proposals.add(one.name, image, boxes)), csv_path(one.file),
        one.is_of_video ? fmt::format("{},{:.3f}", number, seconds) : ",", boxes.size());
  };
  sample.visit("writing frames", write, chosen);
  const std::string next_step = proposals.finish();
  log::info("wrote {} of {} frames to {}, with model-labelled boxes. {}", chosen.size(),
            sample.all_frames(), request.out.string(), next_step);
}

}  // namespace brood::frames
