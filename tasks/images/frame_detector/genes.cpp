#include "tasks/images/frame_detector/genes.hpp"

namespace brood::frames {
namespace {

using images::FrameGenes;
using images::ImageGenome;

bool has_wanted_input(const ImageGenome& genome, const Conditions& conditions) {
  return !conditions.input ||
         (genome.frames && genome.frames->input_width == conditions.input->width &&
          genome.frames->input_height == conditions.input->height);
}

void nudge_input(FrameGenes& genes, Shape frame, Random& random) {
  const auto width = static_cast<int>(genes.input_width * random.log_uniform(0.75, 1.33));
  genes.input_width = std::max(least_input_width, std::min({width, frame.width, 2048}));
}

/// The crops shrink with the objects that they must hold.
void shrink_input(FrameGenes& genes, double share_of_pixels) {
  constexpr int step = images::max_frame_stride;
  const double scale = std::sqrt(share_of_pixels);
  genes.input_width = std::max(least_input_width, static_cast<int>(scale * genes.input_width));
  const auto scaled = [&](int side) {
    return std::clamp(step * static_cast<int>(std::lround(scale * side / step)),
                      std::min(side, 2 * step), side);
  };
  set_crop(genes, scaled(genes.crop), scaled(genes.crop_height.value_or(genes.crop)));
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
       {conditions.input ? 0 : 1.5, [&] { nudge_input(genes, conditions.frame, random); }},
       {is_mirroring_open ? 0.3 : 0, [&] { genes.mirror = !genes.mirror; }},
       {conditions.input || conditions.frame.channels == 1 ? 0 : 0.2,
        [&] { genes.gray = !genes.gray; }},
       {1.5, [&] { nudge_crops(genes, random); }},
       {1.5, [&] { images::nudge_training(genome, random); }}},
      random);
}

void make_smallest_detector(ImageGenome& genome) {
  genome.convolutions = {full(4, 2), separable(4, 2), separable(4, 2)};
  genome.frames = FrameGenes{.input_width = least_input_width, .crop = images::max_frame_stride};
}

}  // namespace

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
          .make_smallest =
              [conditions](ImageGenome& genome) {
                make_smallest_detector(genome);
                adapt(genome, conditions);
              },
          .adapt = [conditions](ImageGenome& genome) { adapt(genome, conditions); },
          .shrink_input =
              [](ImageGenome& genome, double share) {
                if (genome.frames && !genome.frames->input_height)
                  shrink_input(*genome.frames, share);
              },
          .allows =
              [conditions](const ImageGenome& genome) {
                return genome.output_stride() >= 4 && has_wanted_input(genome, conditions);
              },
          .rivals_at_birth = 0,
          .width_step = 4,
          .max_width = 128,
          .max_convolutions = 24};
}

}  // namespace brood::frames
