#include "tasks/images/frame_detector/head.hpp"
#include "tasks/images/torch/image_evaluation.hpp"
#include "tasks/registry.hpp"

namespace brood::frames {

Evaluation evaluation(const nn::EngineChoice& engine) {
  return images::image_evaluation(problem_kind(), image_kind(), engine);
}

}  // namespace brood::frames
