#include "tasks/images/frame_detector/first_genomes.hpp"

#include "tasks/images/frame_detector/head.hpp"

namespace brood::frames {
namespace {

using images::Convolution;
using images::FrameGenes;
using images::ImageGenome;

constexpr int first_training_epochs = 16;
/// Boxes that vary less in size than this come from a fixed camera, or a scanner.
constexpr double spread_of_fixed_camera = 2;

struct Layout {
  double macs_per_pixel;  // Of a colour input, with about these widths.
  std::vector<Convolution> backbone;
  std::vector<Convolution> joins;
};

/// Halves the resolution with a kernel of 5, which widens the view at next to no cost.
Convolution halving(int filters) {
  Convolution layer = separable(filters, 2);
  layer.kernel = 5;
  return layer;
}

/// Cells of 4 pixels, for small objects.
Layout fine_layout() {
  return {290,
          {full(8, 2), separable(16, 2), separable(16), halving(36), separable(36), halving(56),
           separable(56), halving(76), separable(76), separable(76)},
          {separable(36), separable(36), separable(24)}};
}

/// The same cells with narrower layers and a sharper input, for tiny objects.
Layout sharp_layout() {
  return {195,
          {full(8, 2), separable(16, 2), halving(28), separable(28), halving(44), separable(44),
           halving(60), separable(60)},
          {separable(28), separable(28), separable(16)}};
}

/// Cells of 8 pixels.
Layout coarse_layout() {
  return {190,
          {full(8, 2), separable(16, 2), separable(16), halving(32), separable(32), halving(48),
           separable(48), halving(64), separable(64), separable(64)},
          {separable(32), separable(32)}};
}

/// Cells of 8 pixels, which see only some 100 pixels around them. That affords a sharper input.
Layout shallow_layout() {
  return {140,
          {full(8, 2), separable(16, 2), halving(24), separable(24), separable(24), halving(40),
           separable(40)},
          {separable(24)}};
}

/// It has as many pixels as the limit affords, or as the frames have.
Shape input_for(const Layout& layout, const Conditions& conditions) {
  if (conditions.input) return *conditions.input;
  constexpr double macs_for_colour = 36;  // In the first layer.
  const Shape frame = conditions.frame;
  const images::FrameBand band = conditions.traits.band;
  const double pixels = static_cast<double>(conditions.max_macs) / (band.bottom - band.top) /
                        (layout.macs_per_pixel - (frame.channels == 1 ? macs_for_colour : 0));
  const double scale =
      std::min(1.0, std::sqrt(std::min(pixels, conditions.most_pixels) / frame.pixels()));
  const int width = std::clamp(static_cast<int>(scale * frame.width), least_input_width, 2048);
  return {.height = std::max(1, width * frame.height / frame.width), .width = width};
}

/// A network learns no box that is larger than its crops.
void fit_crops(FrameGenes& genes, Shape input, const Traits& traits) {
  constexpr int step = images::max_frame_stride;
  const int least_side =
      std::clamp(std::min(input.width, input.height) / 2 / step + 1, 1, 4) * step;
  const auto crop_side = [&](double large_box, int side) {
    const double wanted = std::min(1.05 * large_box, 1.0) * side;
    return std::clamp(step * static_cast<int>(std::ceil(wanted / step)), least_side, max_crop_side);
  };
  set_crop(genes, crop_side(traits.large_width, input.width),
           crop_side(traits.large_height, input.height));
}

ImageGenome hand_made(Layout layout, const Conditions& conditions, double augmentation = 1) {
  const Shape input = input_for(layout, conditions);
  FrameGenes genes{.input_width = input.width,
                   .joins = std::move(layout.joins),
                   .zoom = conditions.traits.zoom()};
  fit_crops(genes, input, conditions.traits);
  ImageGenome genome{.problem = problem_name,
                     .convolutions = std::move(layout.backbone),
                     .frames = std::move(genes),
                     .learning_rate = 0.015,
                     .epochs = first_training_epochs,
                     .recipe = images::Recipe{.augmentation = augmentation,
                                              .weight_decay = 0.12,
                                              .balance = 0.5,
                                              .warmup = 0.03,
                                              .muon = true}};
  adapt(genome, conditions);
  return genome;
}

}  // namespace

std::vector<ImageGenome> hand_made_genomes(const Conditions& conditions) {
  const Traits& traits = conditions.traits;
  const auto small_pixels = [&](const Layout& layout) {
    return traits.small_size * std::sqrt(input_for(layout, conditions).pixels());
  };
  const Shape sharp = input_for(shallow_layout(), conditions);
  const bool has_large_boxes =
      std::max(traits.large_width * sharp.width, traits.large_height * sharp.height) > 72;
  const bool has_small_boxes = small_pixels(coarse_layout()) < 12;

  std::vector<Layout> layouts{coarse_layout()};
  if (has_small_boxes) layouts = {fine_layout(), sharp_layout()};
  if (!has_large_boxes) layouts.push_back(shallow_layout());
  if (layouts.size() == 1 && !conditions.input)
    layouts.emplace_back(coarse_layout()).macs_per_pixel *= 2;

  std::vector<ImageGenome> genomes;
  genomes.reserve(layouts.size());
  for (const Layout& layout : layouts) genomes.push_back(hand_made(layout, conditions));
  // Such a camera's light is often fixed too, and blur then only hides the details.
  if (traits.size_spread < spread_of_fixed_camera) {
    for (const Layout& layout : {layouts.front(), layouts.back()}) {
      const ImageGenome gentle = hand_made(layout, conditions, 0.2);
      if (std::ranges::count(genomes, gentle) == 0) genomes.push_back(gentle);
    }
  }
  return genomes;
}

void adapt(ImageGenome& genome, const Conditions& conditions) {
  if (!genome.frames) return;
  const Traits& traits = conditions.traits;
  FrameGenes& genes = *genome.frames;
  genes.input_height.reset();
  if (conditions.input) {
    genes.input_width = conditions.input->width;
    genes.input_height = conditions.input->height;
    genes.gray = false;  // The input then has the channels of the stored frames.
  }
  genes.band = traits.band;
  genes.mirror = conditions.mirror.value_or(genes.mirror && !traits.mirroring_changes_classes);
  if (traits.colour_changes_classes) genes.recolouring = 0;
  if (traits.zoom_changes_classes) genes.zoom = 1;
  if (traits.light_changes_classes && genome.recipe) genome.recipe->augmentation = 0.1;
}

/// A batch keeps about the same pixels, so that a training has as many steps with any crops. Fewer
/// than 8 crops would show a step too few objects for the usual learning rate.
void set_crop(FrameGenes& genes, int width, int height) {
  constexpr int batch_pixels = 16 * 96 * 96;
  genes.crop = width;
  genes.crop_height = height == width ? std::nullopt : std::optional(height);
  genes.batch = std::clamp(batch_pixels / (width * height), 8, 32);
}

}  // namespace brood::frames
