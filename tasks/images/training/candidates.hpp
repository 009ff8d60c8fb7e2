// Trains the genomes of an image problem, for a study and for `brood train`.
#pragma once

#include "nn/training/engine.hpp"
#include "tasks/contract/evaluation.hpp"
#include "tasks/images/head.hpp"

namespace brood::images {

Evaluation training_evaluation(const ProblemKind& problem, const ImageKind& kind,
                               const nn::EngineMaker& engine);

}  // namespace brood::images
