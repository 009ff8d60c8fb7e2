#include "tasks/images/frame_detector/within_ram.hpp"

#include "tasks/images/frame_detector/boxes.hpp"
#include "tasks/images/frame_detector/head.hpp"
#include "tasks/images/memory_limits.hpp"

namespace brood::frames {

std::size_t max_boxes_for(const datasets::ImageSet& train) {
  std::size_t most = 0;
  for (const datasets::Example& frame : train.examples) {
    if (!frame.is_model_labelled) most = std::max(most, FrameLabels::in(frame.target).boxes.size());
  }
  return std::clamp(2 * most, nn::least_max_boxes, nn::most_max_boxes);
}

Conditions within_ram(Conditions conditions, const Json& settings, const Json& summary) {
  images::MemoryLimits limits = images::MemoryLimits::from(settings, summary);
  limits.flash = 0;
  if (!limits.any()) return conditions;
  const images::Outputs outputs = make_head(summary)->outputs();
  constexpr double least_pixels = 64 * 64;
  for (conditions.most_pixels = conditions.frame.pixels(); conditions.most_pixels > least_pixels;
       conditions.most_pixels *= 0.85) {
    const images::ImageGenome genome = hand_made_genomes(conditions).front();
    if (!limits.excess_of(genome.decoding_network(conditions.frame, outputs))) break;
  }
  return conditions;
}

}  // namespace brood::frames
