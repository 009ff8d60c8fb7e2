#include "nn/training/focal_loss.hpp"

#include "nn/training/fused/kernels.hpp"

namespace brood::nn {

float focal_loss(std::span<const float> heat, float weight, std::span<float> logits) {
  return fused::kernels().focal_loss(heat, weight, logits.data());
}

}  // namespace brood::nn
