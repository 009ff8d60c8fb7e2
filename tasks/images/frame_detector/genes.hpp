// How the genomes of frame detectors are drawn and mutated.
#pragma once

#include "tasks/images/frame_detector/first_genomes.hpp"
#include "tasks/images/genome/breeder.hpp"

namespace brood::frames {

images::Breeding breeding_for(const Conditions& conditions, const images::Outputs& outputs);

}  // namespace brood::frames
