#include "tasks/images/frame_detector/genes.hpp"

#include "tasks/images/frame_detector/head.hpp"

namespace brood::frames {
namespace {

using images::Convolution;
using images::FrameGenes;
using images::ImageGenome;

constexpr int least_input_width = 32;
constexpr int first_training_epochs = 16;

Convolution full(int filters, int stride) {
  return {.filters = filters, .stride = stride, .batch_norm = true};
}

Convolution separable(int filters, int stride = 1) {
  return {.separable = true, .filters = filters, .stride = stride, .batch_norm = true};
}

/// Its input has as many pixels as `macs_per_pixel` affords, or as the frames have.
ImageGenome hand_made(const Conditions& conditions, double macs_per_pixel,
                      std::vector<Convolution> backbone, std::vector<Convolution> joins) {
  const double pixels = static_cast<double>(conditions.max_macs) / macs_per_pixel;
  const double scale = std::min(1.0, std::sqrt(pixels / conditions.frame.pixels()));
  const int width =
      std::clamp(static_cast<int>(scale * conditions.frame.width), least_input_width, 2048);
  const int shorter_side =
      std::min(width, width * conditions.frame.height / conditions.frame.width);
  const int crop =
      std::clamp(shorter_side / 2 / images::max_frame_stride + 1, 1, 3) * images::max_frame_stride;
  return {
      .problem = problem_name,
      .convolutions = std::move(backbone),
      .frames = FrameGenes{.input_width = width, .joins = std::move(joins), .crop = crop},
      .learning_rate = 0.03,
      .epochs = first_training_epochs,
      .recipe = images::Recipe{.weight_decay = 0.25, .balance = 0.5, .warmup = 0.03, .muon = true}};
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
          genes.crop = std::clamp(genes.crop + (random.chance(0.5) ? step : -step), step, 6 * step);
        }},
       {1, [&] { genes.zoom = std::clamp(genes.zoom + random.uniform(-0.3, 0.3), 1.0, 2.5); }},
       {1,
        [&] {
          genes.recolouring = std::clamp(genes.recolouring + random.uniform(-0.3, 0.3), 0.0, 1.0);
        }}},
      random);
}

void mutate_detector(ImageGenome& genome, Shape frame, Random& random) {
  FrameGenes& genes = genome.frames ? *genome.frames : genome.frames.emplace();
  auto& backbone = genome.convolutions;
  auto& joins = genes.joins;
  const double with_join = joins.empty() ? 0 : 1;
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
       {1.5, [&] { nudge_input(genes, frame, random); }},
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
  const auto mutate = [frame = conditions.frame](ImageGenome& genome, Random& random) {
    mutate_detector(genome, frame, random);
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
