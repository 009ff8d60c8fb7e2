// The loss of a heat map, and its gradient.
#if defined(BROOD_FUSED_FOCAL_LOSS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef BROOD_FUSED_FOCAL_LOSS_INL
#undef BROOD_FUSED_FOCAL_LOSS_INL
#else
#define BROOD_FUSED_FOCAL_LOSS_INL
#endif

#include "nn/training/focal_loss.hpp"
#include "nn/training/fused/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace brood::nn::fused::HWY_NAMESPACE {

/// log(1 + x) for x from 0 to 1, by the series of 2 atanh(x / (2 + x)). Its error is below 2e-6.
HWY_INLINE Vector log_of_one_plus(Vector x) {
  const Vector ratio = x / (all(2) + x);
  const Vector square = ratio * ratio;
  Vector sum = hn::MulAdd(square, all(2.0F / 9), all(2.0F / 7));
  sum = hn::MulAdd(square, sum, all(2.0F / 5));
  sum = hn::MulAdd(square, sum, all(2.0F / 3));
  return ratio * hn::MulAdd(square, sum, all(2));
}

inline float focal_loss(std::span<const float> heats, float weight, float* logits) {
  Vector loss = all(0);
  for (std::size_t i = 0; i < heats.size(); i += width) {
    const std::size_t left = heats.size() - i;
    const Vector heat = load_up_to(left, &heats[i]);
    const Vector logit = load_up_to(left, logits + i);
    const auto is_peak = heat == all(1);
    const auto is_easy = hn::And(heat == all(0), logit < all(surely_background));
    const auto counts = hn::AndNot(hn::Or(is_easy, heat == all(ignored_heat)),
                                   hn::FirstN(floats, HWY_MIN(left, width)));
    const Vector cold = (all(1) - heat) * (all(1) - heat);
    const Vector share =
        hn::IfThenElseZero(counts, all(weight) * hn::IfThenElse(is_peak, all(1), cold * cold));

    const Vector small = decay(hn::Neg(hn::Abs(logit)));
    const Vector score = hn::IfThenElse(logit < all(0), small, all(1)) / (all(1) + small);
    const Vector target = hn::IfThenElseZero(is_peak, all(1));
    const Vector entropy = hn::Max(logit, all(0)) + log_of_one_plus(small) - logit * target;
    const Vector error = score - target;
    loss = hn::MulAdd(share * error * error, entropy, loss);
    const Vector spread = all(2) * score * (all(1) - score);
    store_up_to(left, share * error * hn::MulAdd(spread, entropy, error * error), logits + i);
  }
  return total(loss);
}

}  // namespace brood::nn::fused::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
