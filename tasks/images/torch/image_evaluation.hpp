// Gives the image trainer what needs `brood-torch`: the choice of engines, and ONNX Runtime's
// times.
#pragma once

#include "nn/training/stock/engine.hpp"
#include "tasks/images/torch/latency.hpp"
#include "tasks/images/training/candidates.hpp"

namespace brood::images {

inline Evaluation image_evaluation(const ProblemKind& problem, const ImageKind& kind,
                                   const nn::EngineChoice& engine) {
  Evaluation evaluation = training_evaluation(problem, kind, nn::engine_maker(engine));
  evaluation.timing = measure_latency;
  return evaluation;
}

}  // namespace brood::images
