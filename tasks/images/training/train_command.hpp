// `brood train` for a convolutional network.
#pragma once

#include "nn/training/engine.hpp"
#include "tasks/images/head.hpp"

namespace brood::images {

Findings train_genome(const ProblemKind& problem, const ImageKind& kind,
                      const nn::EngineMaker& engine, const Json& genome_file, TrainRequest request);

}  // namespace brood::images
