// A distortion changes classes if a classifier that learns from distorted boxes is clearly
// worse on the validation split. The classifier takes the nearest thumbnail, which needs no
// training.
#include "tasks/images/frame_detector/traits.hpp"

#include <Eigen/Core>

#include "nn/training/batch.hpp"
#include "tasks/images/augmentation.hpp"
#include "tasks/images/frame_detector/band.hpp"
#include "tasks/images/frame_detector/boxes.hpp"

namespace brood::frames {
namespace {

using datasets::ImageSet;

constexpr int thumbnail_side = 16;
constexpr std::size_t most_thumbnails = 400;
/// With fewer, even a harmless distortion would leave the validation boxes with no near copy.
constexpr int distorted_copies = 8;

struct BoxInFrame {
  std::size_t frame;
  Box box;
};
using BoxesByClass = std::vector<std::vector<BoxInFrame>>;

BoxesByClass boxes_by_class(const ImageSet& frames) {
  BoxesByClass classes(frames.classes.size());
  for (std::size_t frame = 0; frame < frames.size(); ++frame) {
    for (const Box& box : FrameLabels::in(frames[frame].target).boxes)
      classes.at(box.label).push_back({frame, box});
  }
  return classes;
}

/// For each class that has boxes, the measure below which that share of its boxes lies.
std::vector<double> quantiles_of(const BoxesByClass& classes, double share, const auto& measure) {
  std::vector<double> quantiles;
  for (const std::vector<BoxInFrame>& boxes : classes) {
    if (boxes.empty()) continue;
    std::vector<double> values;
    values.reserve(boxes.size());
    for (const BoxInFrame& one : boxes) values.push_back(std::invoke(measure, one.box));
    std::ranges::sort(values);
    quantiles.push_back(
        values[static_cast<std::size_t>(share * static_cast<double>(values.size()))]);
  }
  return quantiles;
}

double median_spread(const BoxesByClass& classes) {
  std::vector<double> spreads = quantiles_of(classes, 0.9, &Box::size);
  std::ranges::transform(spreads, quantiles_of(classes, 0.1, &Box::size), spreads.begin(),
                         std::divides());
  std::ranges::sort(spreads);
  return spreads[spreads.size() / 2];
}

/// As many of each class, as far as it has them.
std::vector<BoxInFrame> some_of(BoxesByClass classes, Random& random) {
  const std::size_t each = std::max<std::size_t>(1, most_thumbnails / classes.size());
  std::vector<BoxInFrame> some;
  for (std::vector<BoxInFrame>& boxes : classes) {
    random.shuffle(boxes);
    std::ranges::copy(std::span(boxes).first(std::min(each, boxes.size())),
                      std::back_inserter(some));
  }
  return some;
}

using Distort = std::function<void(nn::Distortion&)>;

/// A column for each box: its pixels with some of their surroundings, and then its size.
Eigen::MatrixXf thumbnails_of(const ImageSet& frames, std::span<const BoxInFrame> boxes,
                              const Distort& distort) {
  // Twice the size is as far away as a change of 25 levels in each pixel.
  const Shape shape{thumbnail_side, thumbnail_side, frames.shape.channels};
  const float size_weight =
      25 * std::sqrt(static_cast<float>(shape.size())) / std::numbers::ln2_v<float>;
  const auto width = static_cast<float>(frames.shape.width);
  const auto height = static_cast<float>(frames.shape.height);
  nn::Batch batch({.image = frames.shape, .sample = shape}, 1);
  Eigen::MatrixXf thumbnails(shape.size() + 1, boxes.size());
  for (Eigen::Index column = 0; const auto& [frame, box] : boxes) {
    nn::Distortion distortion;
    distort(distortion);
    float* value = thumbnails.col(column++).data();
    *value++ = size_weight * std::log(distortion.zoom_x * static_cast<float>(box.size()));
    distortion.zoom_x = distortion.zoom_y =
        thumbnail_side / (1.3F * std::max(box.width * width, box.height * height));
    const nn::Position centre =
        distortion.moved({box.x * width, box.y * height}, frames.shape, shape);
    distortion.shift_x = thumbnail_side / 2.0F - centre.x;
    distortion.shift_y = thumbnail_side / 2.0F - centre.y;
    batch.clear();
    batch.add(frames[frame].pixels, distortion);
    batch.finish(0);
    for (int channel = 0; channel < shape.channels; ++channel)
      value = std::copy_n(batch.plane(0, channel), shape.pixels(), value);
  }
  return thumbnails;
}

/// Gives each validation box the class of the nearest training box that it has been shown.
class NearestBoxes {
 public:
  NearestBoxes(const ImageSet& train, const ImageSet& validation, Random& random)
      : train_(train),
        known_(some_of(boxes_by_class(train), random)),
        asked_(some_of(boxes_by_class(validation), random)),
        questions_(thumbnails_of(validation, asked_, [](nn::Distortion&) {})),
        plain_(nearest_among([](nn::Distortion&) {})) {}

  /// Whether distorted copies in place of the plain ones lose a fifth of some class's boxes, which
  /// chance does not explain.
  bool are_misled_by(const Distort& distort) const {
    std::vector<Nearest> distorted = nearest_among(distort);
    for (int copy = 1; copy < distorted_copies; ++copy) {
      std::ranges::transform(distorted, nearest_among(distort), distorted.begin(),
                             [](Nearest first, Nearest second) {
                               return second.distance < first.distance ? second : first;
                             });
    }
    std::vector<double> asked(train_.classes.size());
    std::vector<double> lost(asked.size());
    std::vector<double> changed(asked.size());
    for (std::size_t i = 0; i < asked_.size(); ++i) {
      const int label = asked_[i].box.label;

      const int loss = int{plain_[i].label == label} - int{distorted[i].label == label};
      ++asked[label];
      lost[label] += loss;
      changed[label] += std::abs(loss);
    }
    // The classes that lose so much are judged together, as each may have few boxes.
    double all_lost = 0;
    double all_changed = 0;
    for (std::size_t label = 0; label < asked.size(); ++label) {
      if (lost[label] < std::max(3.0, asked[label] / 5)) continue;
      all_lost += lost[label];
      all_changed += changed[label];
    }
    return all_lost > 2.5 * std::sqrt(all_changed);
  }

 private:
  struct Nearest {
    float distance;  // Squared, and less a term that only the validation box decides.
    int label;
  };

  std::vector<Nearest> nearest_among(const Distort& distort) const {
    const Eigen::MatrixXf shown = thumbnails_of(train_, known_, distort);
    const Eigen::MatrixXf distances =
        (-2 * shown.transpose() * questions_).colwise() + shown.colwise().squaredNorm().transpose();
    std::vector<Nearest> nearest;
    nearest.reserve(asked_.size());
    for (const auto column : distances.colwise()) {
      Eigen::Index index = 0;
      const float distance = column.minCoeff(&index);
      nearest.push_back({distance, known_[index].box.label});
    }
    return nearest;
  }

  const ImageSet& train_;
  std::vector<BoxInFrame> known_;
  std::vector<BoxInFrame> asked_;
  Eigen::MatrixXf questions_;
  std::vector<Nearest> plain_;
};

}  // namespace

Traits Traits::of(const ImageSet& train, const ImageSet& validation) {
  const BoxesByClass boxes = boxes_by_class(train);
  Traits traits{.large_width = std::ranges::max(quantiles_of(boxes, 0.9, &Box::width)),
                .large_height = std::ranges::max(quantiles_of(boxes, 0.9, &Box::height)),
                .small_size = std::ranges::min(quantiles_of(boxes, 0.25, &Box::size)),
                .size_spread = median_spread(boxes),
                .band = band_of_boxes(train, validation)};
  Random random(1);
  const NearestBoxes nearest(train, validation, random);
  const images::FrameGenes usual;
  const double zoom = std::max(usual.zoom, traits.zoom());  // Breeding may raise a low one.
  traits.mirroring_changes_classes = nearest.are_misled_by(
      [&](nn::Distortion& distortion) { distortion.flip_x = random.chance(0.5); });
  traits.colour_changes_classes = nearest.are_misled_by([&](nn::Distortion& distortion) {
    images::distort_colour(distortion, usual.recolouring, random);
  });
  traits.zoom_changes_classes = nearest.are_misled_by([&](nn::Distortion& distortion) {
    distortion.zoom_x = static_cast<float>(random.log_uniform(1 / zoom, zoom));
  });
  traits.light_changes_classes = nearest.are_misled_by(
      [&](nn::Distortion& distortion) { images::distort_light(distortion, 1, random); });
  return traits;
}

std::vector<std::string> Traits::remarks() const {
  std::vector<std::string> all;
  for (const auto& [changes_classes, what] :
       {std::pair{mirroring_changes_classes, "left and right"},
        {colour_changes_classes, "colour"},
        {zoom_changes_classes, "size"},
        {light_changes_classes, "brightness"}}) {
    if (changes_classes)
      all.push_back(fmt::format(
          "The classes differ by {}, so a search starts without distorting that.", what));
  }
  if (!band.is_whole()) {
    all.push_back(fmt::format(
        "Nearly all boxes lie between {:.0f}% and {:.0f}% of the frames' height, from the top. A "
        "model finds nothing outside that band, unless the search has --whole-frame.",
        100 * band.top, 100 * band.bottom));
  }
  return all;
}

}  // namespace brood::frames
