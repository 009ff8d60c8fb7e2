#include "tasks/images/frame_detector/genes.hpp"

#include "tasks/images/frame_detector/head.hpp"

namespace brood::frames {
namespace {

using images::Convolution;
using images::FrameGenes;
using images::ImageGenome;

constexpr int least_input_width = 32;
constexpr int first_training_epochs = 16;
constexpr int max_crop_side = 16 * images::max_frame_stride;

Convolution full(int filters, int stride) {
  return {.filters = filters, .stride = stride, .batch_norm = true};
}

Convolution separable(int filters, int stride = 1) {
  return {.separable = true, .filters = filters, .stride = stride, .batch_norm = true};
}

/// A batch keeps about the same pixels, so that a training has as many steps with any crops. Fewer
/// than 16 crops would show a step too few objects for the usual learning rate.
void set_crop(FrameGenes& genes, int width, int height) {
  constexpr int batch_pixels = 32 * 96 * 96;
  genes.crop = width;
  genes.crop_height = height == width ? std::nullopt : std::optional(height);
  genes.batch = std::clamp(batch_pixels / (width * height), 16, 32);
}

/// Its input has as many pixels as `macs_per_pixel` affords, or as the frames have.
ImageGenome hand_made(const Conditions& conditions, double macs_per_pixel,
                      std::vector<Convolution> backbone, std::vector<Convolution> joins) {
  const double pixels =
      std::min(static_cast<double>(conditions.max_macs) / macs_per_pixel, conditions.most_pixels);
  const double scale = std::min(1.0, std::sqrt(pixels / conditions.frame.pixels()));
  const int width =
      std::clamp(static_cast<int>(scale * conditions.frame.width), least_input_width, 2048);
  const int height = width * conditions.frame.height / conditions.frame.width;
  FrameGenes genes{.input_width = width, .joins = std::move(joins)};
  constexpr int step = images::max_frame_stride;
  const int least_side = std::clamp(std::min(width, height) / 2 / step + 1, 1, 3) * step;
  // A network learns no box that is larger than its crops.
  const auto crop_side = [&](double large_box, int side) {
    const double wanted = std::min(1.25 * large_box, 1.0) * side;
    return std::clamp(step * static_cast<int>(std::lround(wanted / step)), least_side,
                      max_crop_side);
  };
  set_crop(genes, crop_side(conditions.traits.large_width, width),
           crop_side(conditions.traits.large_height, height));
  return keeping_classes(
      {.problem = problem_name,
       .convolutions = std::move(backbone),
       .frames = std::move(genes),
       .learning_rate = 0.03,
       .epochs = first_training_epochs,
       .recipe =
           images::Recipe{.weight_decay = 0.25, .balance = 0.5, .warmup = 0.03, .muon = true}},
      conditions);
}

void nudge_input(FrameGenes& genes, Shape frame, Random& random) {
  const auto width = static_cast<int>(genes.input_width * random.log_uniform(0.75, 1.33));
  genes.input_width = std::max(least_input_width, std::min({width, frame.width, 2048}));
}

void nudge_crops(FrameGenes& genes, Random& random) {
  constexpr int step = images::max_frame_stride;
  images::apply_one(
      {{1,
        [&] {
          const int change = random.chance(0.5) ? step : -step;
          const auto changed = [&](int side) {
            return std::clamp(side + change, step, max_crop_side);
          };
          set_crop(genes, changed(genes.crop), changed(genes.crop_height.value_or(genes.crop)));
        }},
       {1, [&] { genes.zoom = std::clamp(genes.zoom + random.uniform(-0.3, 0.3), 1.0, 2.5); }},
       {1,
        [&] {
          genes.recolouring = std::clamp(genes.recolouring + random.uniform(-0.3, 0.3), 0.0, 1.0);
        }}},
      random);
}

void mutate_detector(ImageGenome& genome, const Conditions& conditions, Random& random) {
  FrameGenes& genes = genome.frames ? *genome.frames : genome.frames.emplace();
  auto& backbone = genome.convolutions;
  auto& joins = genes.joins;
  const double with_join = joins.empty() ? 0 : 1;
  // Mirroring may also matter in ways that thumbnails do not show, which the fitness then tells.
  const bool is_mirroring_open = !conditions.mirror && !conditions.traits.mirroring_changes_classes;
  const auto deepen = [&] {
    joins.insert(joins.begin(), separable(backbone.back().filters));
    backbone.push_back(separable(backbone.back().filters, 2));
  };
  images::apply_one(
      {{4, [&] { images::nudge_convolution(*images::any_in(backbone, random), random); }},
       {1.5, [&] { images::insert_convolution(backbone, random); }},
       {1, [&] { backbone.erase(images::any_in(backbone, random)); }},
       {with_join, [&] { images::nudge_convolution(*images::any_in(joins, random), random); }},
       {0.4, [&] { joins.push_back(separable(16)); }},
       {0.4 * with_join, [&] { joins.pop_back(); }},
       {0.4, deepen},
       {1.5, [&] { nudge_input(genes, conditions.frame, random); }},
       {is_mirroring_open ? 0.3 : 0, [&] { genes.mirror = !genes.mirror; }},
       {0.2, [&] { genes.gray = !genes.gray; }},
       {1.5, [&] { nudge_crops(genes, random); }},
       {1.5, [&] { images::nudge_training(genome, random); }}},
      random);
}

void make_smallest_detector(ImageGenome& genome) {
  genome.convolutions = {full(4, 2), separable(4, 2), separable(4, 2)};
  genome.frames = FrameGenes{.input_width = least_input_width, .crop = images::max_frame_stride};
}

}  // namespace

ImageGenome keeping_classes(ImageGenome genome, const Conditions& conditions) {
  if (!genome.frames || !genome.recipe) return genome;
  const Traits& traits = conditions.traits;
  FrameGenes& genes = *genome.frames;
  genes.mirror = conditions.mirror.value_or(genes.mirror && !traits.mirroring_changes_classes);
  if (traits.colour_changes_classes) genes.recolouring = 0;
  if (traits.zoom_changes_classes) genes.zoom = 1;
  if (traits.light_changes_classes) genome.recipe->augmentation = 0.1;
  return genome;
}

std::vector<ImageGenome> hand_made_genomes(const Conditions& conditions) {
  // The first has cells of 8 pixels. The second has cells of 4, for small objects.
  return {
      hand_made(conditions, 180,
                {full(8, 2), separable(16, 2), separable(16), separable(32, 2), separable(32),
                 separable(48, 2), separable(48), separable(64, 2), separable(64), separable(64)},
                {separable(32), separable(32)}),
      hand_made(conditions, 215,
                {full(8, 2), separable(16, 2), separable(32, 2), separable(32), separable(48, 2),
                 separable(48), separable(64, 2), separable(64), separable(64)},
                {separable(32), separable(32), separable(16)})};
}

images::Breeding breeding_for(const Conditions& conditions, const images::Outputs& outputs) {
  const auto mutate = [conditions](ImageGenome& genome, Random& random) {
    mutate_detector(genome, conditions, random);
  };
  // A network drawn from nothing would need far more trainings than a search has time for.
  const auto draw = [mutate, first = hand_made_genomes(conditions)](Random& random) {
    ImageGenome genome = random.pick(first);
    for (int left = random.between(2, 5); left > 0 && genome.convolutions.size() > 1; --left)
      mutate(genome, random);
    return genome;
  };
  return {.image = conditions.frame,
          .outputs = outputs,
          .max_macs = conditions.max_macs,
          .draw = draw,
          .mutate = mutate,
          .make_smallest = make_smallest_detector,
          .allows = [](const ImageGenome& genome) { return genome.output_stride() >= 4; },
          .rivals_at_birth = 0,
          .width_step = 4,
          .max_width = 128,
          .max_convolutions = 24};
}

}  // namespace brood::frames
