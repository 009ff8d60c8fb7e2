// Cuts patches out of whole camera frames with labelled boxes.
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/crc.hpp>
#include <ranges>

#include "datasets/boxes/frames.hpp"
#include "datasets/parallel.hpp"
#include "datasets/patches/sources.hpp"
#include "datasets/patches/spelling.hpp"
#include "datasets/patches/windows.hpp"

namespace brood::datasets {
namespace {

constexpr int usual_patch_side = 32;
constexpr double smallest_ball = 3;  // Pixels across.

std::set<std::string> usual_ball_classes(const LabelledFrames& frames,
                                         const PatchReading& reading) {
  std::set<std::string> all(frames.classes.begin(), frames.classes.end());
  bool any_is_named = frames.classes_by_number.empty();
  for (const auto& [number, name] : frames.classes_by_number) {
    all.insert(name);
    any_is_named = any_is_named || name != std::to_string(number);
  }
  if (!any_is_named) return {"0"};
  if (all.size() > 1)
    std::erase_if(all, [&](const std::string& name) { return !names_balls(name, reading); });
  return all;
}

/// Their labels.
std::set<int> find_ball_classes(const LabelledFrames& frames, const PatchReading& reading,
                                const fs::path& path, Remarks& remarks) {
  std::set<std::string> names;
  if (reading.ball_classes.empty()) names = usual_ball_classes(frames, reading);
  for (const std::string& word : reading.ball_classes)
    names.insert(frames.class_meant_by(word).value_or(""));
  std::set<int> labels;
  for (int label = 0; label < std::ssize(frames.classes); ++label) {
    const std::string& name = frames.classes[label];
    if (!names.contains(name)) continue;
    labels.insert(label);
    std::string title = name;
    for (const auto& [number, numbered] : frames.classes_by_number) {
      if (numbered == name) title = std::to_string(number);
    }
    remarks.notes.push_back(
        title == name
            ? fmt::format("Class {} is taken for the ball; --ball-class names another.", name)
            : fmt::format("Class {} is the ball, by its name {}.", title, name));
  }
  if (frames.classes.empty()) throw Error("the frames of {} have no box", path.string());
  if (labels.empty()) {
    throw Error("{} has boxes of the classes {}; name the ball's with --ball-class", path.string(),
                first_few(frames.classes, 20));
  }
  return labels;
}

double median_of(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

/// Tells from the balls' boxes by how much an export stretched each frame.
class Stretches {
 public:
  Stretches(const LabelledFrames& data, const std::set<int>& ball_labels)
      : ball_labels_(ball_labels) {
    std::map<std::pair<int, int>, std::vector<double>> by_size;
    for (const Frame& frame : data.frames) {
      std::ranges::copy(proportions_in(frame),
                        std::back_inserter(by_size[{frame.width, frame.height}]));
    }
    for (const auto& [size, proportions] : by_size) {
      // Exports mostly stretch to a square, so other sizes need more evidence.
      const std::size_t enough = size.first == size.second ? 1 : 10;
      const double median = proportions.size() < enough ? 1 : median_of(proportions);
      usual_[size] = differ_by(median, 1) > 1.2 && differ_by(median, 1) < most_stretch ? median : 1;
    }
  }

  double of(const Frame& frame) const {
    const double usual = usual_.at({frame.width, frame.height});
    const std::vector<double> proportions = proportions_in(frame);
    if (usual == 1 || proportions.empty()) return usual;
    // Frames of several shapes may have been stretched to one.
    const double own = median_of(proportions);
    return differ_by(own, usual) > 1.25 && differ_by(own, 1) < most_stretch ? own : usual;
  }

 private:
  static constexpr double most_stretch = 3;

  static double differ_by(double first, double second) {
    return std::max(first / second, second / first);
  }

  /// Width over height, of the balls that no edge cuts.
  std::vector<double> proportions_in(const Frame& frame) const {
    std::vector<double> proportions;
    for (const Box& box : frame.boxes) {
      const double margin =
          std::min({box.area().left, box.area().top, frame.width - box.x - box.width / 2,
                    frame.height - box.y - box.height / 2});
      if (ball_labels_.contains(box.label) && margin >= 1)
        proportions.push_back(box.width / box.height);
    }
    return proportions;
  }

  const std::set<int>& ball_labels_;
  std::map<std::pair<int, int>, double> usual_;
};

struct Cuttings {
  std::vector<LabelledImage> patches = {};
  std::vector<FileRemark> unused_balls = {};
  std::size_t balls = 0;
};

/// A frame gives the same patches, whichever other frames there are.
Random random_for(const Frame& frame) {
  boost::crc_32_type hash;
  hash.process_bytes(frame.origin.data(), frame.origin.size());
  return Random(hash.checksum());
}

Cuttings cut_frame(const Frame& frame, double stretch, const std::set<int>& ball_labels,
                   const PatchReading& reading) {
  const Image image = read_image(frame.file, reading.images.range);
  const UnstretchedFrame view{.image = image, .stretch = stretch};
  std::vector<Area> balls;
  std::vector<Area> objects;
  for (const Box& box : frame.boxes)
    (ball_labels.contains(box.label) ? balls : objects).push_back(view.from_image(box.area()));

  const int width = reading.images.width > 0 ? reading.images.width : usual_patch_side;
  const int height = reading.images.height > 0 ? reading.images.height : usual_patch_side;
  Cuttings cuttings{.balls = balls.size()};
  const auto add = [&](const Area& window, int label, const std::optional<Circle>& circle) {
    const Area area = view.to_image(window);
    LabelledImage patch{.name = fmt::format("{} at {:.0f},{:.0f} by {:.0f}", frame.name, area.left,
                                            area.top, area.width),
                        .origin = frame.origin,
                        .label = label,
                        .split = frame.split,
                        .circle = circle,
                        .image = scaled(image, area, width, height),
                        .look = frame.look};
    conform_patch(patch, reading, frame.name);
    cuttings.patches.push_back(std::move(patch));
  };
  Random random = random_for(frame);
  for (const Area& ball : balls) {
    const bool is_tiny = ball.width < smallest_ball;
    const auto windows = is_tiny ? std::vector<Area>() : ball_windows(view, ball, random);
    if (windows.empty()) {
      const Area area = view.to_image(ball);
      cuttings.unused_balls.push_back(
          {fmt::format("the ball of {} at {:.0f},{:.0f}", frame.name, area.left, area.top),
           is_tiny ? "it is under 3 pixels across"
                   : "its box is far from square, as when the frame's edge cuts it"});
    }
    for (const Area& window : windows) {
      const double across = width / window.width;
      const double down = height / window.height;
      add(window, ball_label,
          Circle{.x = (ball.left + ball.width / 2 - window.left) * across,
                 .y = (ball.top + ball.height / 2 - window.top) * down,
                 .r = (ball.width * across + ball.height * down) / 4});
    }
  }
  // A crowd of balls gives no patch of a ball, and must not give one of no ball.
  for (const Box& box : frame.ignored)
    (ball_labels.contains(box.label) ? balls : objects).push_back(view.from_image(box.area()));
  if (reading.needs_others) {
    for (const Area& window : other_windows(view, balls, objects, random))
      add(window, no_ball_label, std::nullopt);
  }
  return cuttings;
}

}  // namespace

void cut_from_frames(const fs::path& path, const PatchReading& reading, LabelledImages& data) {
  // The patches are split rather than the frames, so that both their classes are spread evenly.
  LabelledFrames labelled =
      read_frames(path, {.complete_splits = false, .skips_model_labelled = true});
  const std::vector<Frame>& frames = labelled.frames;
  data.fingerprint = std::move(labelled.fingerprint);
  Remarks& remarks = data.remarks;
  std::ranges::copy(remarks.notes, std::back_inserter(labelled.remarks.notes));
  remarks = std::move(labelled.remarks);
  const std::set<int> ball_labels = find_ball_classes(labelled, reading, path, remarks);
  const Stretches stretches(labelled, ball_labels);

  std::vector<Cuttings> all(frames.size());
  for_each_in_parallel("cutting frames", frames.size(), [&](std::size_t i) {
    all[i] = cut_frame(frames[i], stretches.of(frames[i]), ball_labels, reading);
  });
  std::size_t balls = 0;
  for (Cuttings& cuttings : all) {
    balls += cuttings.balls;
    std::ranges::move(cuttings.patches, std::back_inserter(data.images));
    std::ranges::move(cuttings.unused_balls, std::back_inserter(remarks.left_out));
  }
  remarks.notes.push_back(
      fmt::format("Cut patches from {} frames with {} balls.", frames.size(), balls));
  const auto stretched =
      std::ranges::count_if(frames, [&](const Frame& frame) { return stretches.of(frame) != 1; });
  if (stretched > 0) {
    remarks.notes.push_back(fmt::format(
        "The balls of {} frames are oval, as if an export stretched them; their patches undo that.",
        stretched));
  }
  remarks.notes.emplace_back(
      "Figures on these patches do not cover finding the ball in a frame: slid over whole frames, "
      "a "
      "patch classifier gives many false balls. For that, use --problem frame_detector.");
}

}  // namespace brood::datasets
