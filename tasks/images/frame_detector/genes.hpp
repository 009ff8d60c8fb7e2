// The hand-made networks that a search for a frame detector starts from, and their mutations.
#pragma once

#include "tasks/images/frame_detector/traits.hpp"
#include "tasks/images/genome/breeder.hpp"

namespace brood::frames {

/// What the first genomes are made to suit.
struct Conditions {
  Shape frame;  // As stored.
  std::int64_t max_macs;
  double most_pixels = HUGE_VAL;  // Of their input, where RAM is short.
  Traits traits = {};
  std::optional<bool> mirror = {};  // Where the user has decided.
};

/// Without the distortions that would change a class.
images::ImageGenome keeping_classes(images::ImageGenome genome, const Conditions& conditions);

/// The likeliest comes first. Their widths are still to be scaled to the limit.
std::vector<images::ImageGenome> hand_made_genomes(const Conditions& conditions);

images::Breeding breeding_for(const Conditions& conditions, const images::Outputs& outputs);

}  // namespace brood::frames
