#include "tasks/images/frame_detector/objective.hpp"

#include "tasks/images/augmentation.hpp"
#include "tasks/images/frame_detector/boxes.hpp"
#include "tasks/images/frame_detector/heat_maps.hpp"
#include "tasks/images/frame_detector/within_ram.hpp"

namespace brood::frames {
namespace {

/// The other crops are around a box.
constexpr double share_of_crops_anywhere = 0.2;

/// An epoch has about the pixels of 1,024 crops of 128x128, whatever the size of the data.
std::size_t crops_per_epoch(Shape crop) {
  return 32 * static_cast<std::size_t>(std::max(1L, std::lround(32.0 * 128 * 128 / crop.pixels())));
}

using datasets::ImageSet;
using images::either_way;

/// An example is a labelled box, around which most crops are cut.
class CropObjective : public images::Objective {
 public:
  CropObjective(const images::Head& head, const images::ImageGenome& genome, const ImageSet& frames,
                const std::vector<double>& weights)
      : head_(head),
        frames_(frames),
        genes_(genome.frames.value_or(images::FrameGenes())),
        strength_(genome.recipe ? genome.recipe->augmentation : 0),
        input_(genome.input_for(frames.shape)),
        crop_(genome.crop_for(input_)),
        stride_(genome.output_stride()),
        heat_maps_(crop_.height / std::max(stride_, 1), crop_.width / std::max(stride_, 1),
                   weights) {
    for (std::size_t frame = 0; frame < frames.size(); ++frame) {
      for (const Box& box : labels_.emplace_back(FrameLabels::in(frames[frame].target)).boxes)
        examples_.emplace_back(frame, box);
    }
  }

  Plan plan() const override {
    std::vector<int> classes;
    classes.reserve(examples_.size());
    for (const auto& [frame, box] : examples_) classes.push_back(box.label);
    return {.sampling = {.image = frames_.shape, .sample = crop_},
            .classes = std::move(classes),
            .epoch_size = crops_per_epoch(crop_),
            .validations = 1,
            .description = {{"max_boxes", max_boxes_for(frames_)}}};
  }

  /// Boxes of two cells a side, with scores of about 1%.
  void set_first_biases(std::span<float> biases) const override {
    std::ranges::fill(biases, -4.5F);
    std::ranges::copy(std::array{0.0F, 0.0F, 0.7F, 0.7F}, biases.begin());
  }

  Sample draw(std::size_t example, int place, Random& random) override {
    auto [frame, around] = examples_[example];
    if (random.chance(share_of_crops_anywhere)) {
      frame = random.below(frames_.size());
      around = {.x = static_cast<float>(random.uniform()),
                .y = static_cast<float>(random.uniform(genes_.band.top, genes_.band.bottom))};
    }
    const nn::Distortion distortion = draw_crop(around, random);
    std::vector<CellBox> boxes;
    const FrameLabels& labels = labels_[frame];
    boxes.reserve(labels.boxes.size());
    for (const Box& box : labels.boxes) boxes.push_back(in_cells(box, distortion));
    std::vector<CellBox> unknown;
    for (const auto* some : {&labels.crowds, &labels.difficult}) {
      for (const Box& box : *some) unknown.push_back(in_cells(box, distortion));
    }
    heat_maps_.set(place, std::move(boxes), unknown);
    return {.image = frame, .distortion = distortion};
  }

  float replace_with_gradient(nn::FeatureMaps outputs) override {
    return heat_maps_.replace_with_gradient(outputs);
  }

  images::Validation validate(images::Predictor& network, const ImageSet& frames) const override {
    return {.outputs = head_.run(network.model(), frames)};
  }

 private:
  nn::Position centre_of(const Box& box) const {
    return {.x = box.x * static_cast<float>(frames_.shape.width),
            .y = box.y * static_cast<float>(frames_.shape.height)};
  }

  nn::Distortion draw_crop(const Box& around, Random& random) const {
    const Shape frame = frames_.shape;
    const double zoom = random.log_uniform(1 / genes_.zoom, genes_.zoom);
    const double stretch = std::exp(either_way(0.1 * strength_, random));
    nn::Distortion distortion{
        .rotation = either_way(0.05 * strength_, random),
        .flip_x = genes_.mirror && random.chance(0.5),
        .zoom_x = static_cast<float>(zoom * stretch * input_.width / frame.width),
        .zoom_y = static_cast<float>(zoom / stretch * input_.height / frame.height)};

    // The box lands anywhere in the crop, but the crop stays within the frame if it can.
    const nn::Position unshifted = distortion.moved(centre_of(around), frame, crop_);
    const auto shift = [&](float position, float zoomed_side, int crop_side) {
      const auto side = static_cast<float>(crop_side);
      const float wanted = side / 2 + either_way(0.4 * side, random) - position;
      const float most = std::max(0.0F, zoomed_side - side) / 2;
      return std::clamp(wanted, -most, most);
    };
    distortion.shift_x =
        shift(unshifted.x, distortion.zoom_x * static_cast<float>(frame.width), crop_.width);
    distortion.shift_y =
        shift(unshifted.y, distortion.zoom_y * static_cast<float>(frame.height), crop_.height);

    images::distort_light(distortion, strength_, random);
    distortion.blur /= 2;  // Scaling has blurred the crop already, and its objects may be tiny.
    images::distort_colour(distortion, genes_.recolouring, random);
    return distortion;
  }

  /// The turn is slight, so the box keeps its size.
  CellBox in_cells(const Box& box, const nn::Distortion& distortion) const {
    const auto [x, y] = distortion.moved(centre_of(box), frames_.shape, crop_);
    const float across =
        box.width * static_cast<float>(frames_.shape.width) * distortion.zoom_x / 2;
    const float down =
        box.height * static_cast<float>(frames_.shape.height) * distortion.zoom_y / 2;
    const auto stride = static_cast<float>(stride_);
    return {.label = box.label,
            .left = (x - across) / stride,
            .top = (y - down) / stride,
            .right = (x + across) / stride,
            .bottom = (y + down) / stride};
  }

  const images::Head& head_;
  const ImageSet& frames_;
  images::FrameGenes genes_;
  double strength_;
  Shape input_;
  Shape crop_;
  int stride_;
  HeatMaps heat_maps_;
  std::vector<FrameLabels> labels_;  // By frame.
  std::vector<std::pair<std::size_t, Box>> examples_;
};

}  // namespace

std::unique_ptr<images::Objective> make_objective(const images::Head& head,
                                                  const images::ImageGenome& genome,
                                                  const ImageSet& frames,
                                                  const std::vector<double>& weights) {
  return std::make_unique<CropObjective>(head, genome, frames, weights);
}

}  // namespace brood::frames
