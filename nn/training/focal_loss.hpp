// The loss of a heat map, as in CornerNet by Law and Deng (2018). It is a cross-entropy that is
// scaled down where a score is nearly right, so that the many easy cells do not drown the rest.
#pragma once

#include <span>

namespace brood::nn {

/// The heat of a cell that counts neither way.
constexpr float ignored_heat = -1;
/// Below this logit a cell without heat has next to no gradient, and counts as having none.
constexpr float surely_background = -5;

/// A cell with a heat of 1 should score 1. Any other should score 0, but matters less the warmer
/// it is. Gives the sum of the cells' losses times `weight`, and replaces the logits with its
/// gradient.
float focal_loss(std::span<const float> heat, float weight, std::span<float> logits);

}  // namespace brood::nn
