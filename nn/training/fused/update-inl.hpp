// One optimiser step over all of a network's weights.
#if defined(BROOD_FUSED_UPDATE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef BROOD_FUSED_UPDATE_INL
#undef BROOD_FUSED_UPDATE_INL
#else
#define BROOD_FUSED_UPDATE_INL
#endif

#include <array>

#include "nn/training/fused/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace brood::nn::fused::HWY_NAMESPACE {

HWY_INLINE Vector blend(Vector average, Vector value, float kept) {
  return hn::MulAdd(average, all(kept), value * all(1 - kept));
}

/// What to take from a weight, given its gradient `g` and its two moments.
template <Optimizer O>
HWY_INLINE Vector step_of(const Update& update, Vector g, Vector& first, Vector& second) {
  const Vector epsilon = all(optimizer_epsilon);
  const Vector plain = g * all(update.gradient_rate);
  if constexpr (O == Optimizer::sgd) {
    return plain;
  } else if constexpr (O == Optimizer::rmsprop) {
    second = blend(second, g * g, rmsprop_rho);
    return plain / hn::Sqrt(second + epsilon);
  } else if constexpr (O == Optimizer::adadelta) {
    second = blend(second, g * g, adadelta_rho);
    const Vector ratio = (first + epsilon) / (second + epsilon);
    first = blend(first, g * g * ratio, adadelta_rho);
    return plain * hn::Sqrt(ratio);
  } else if constexpr (O == Optimizer::adamax) {
    first = blend(first, g, adam_beta1);
    second = hn::Max(second * all(adam_beta2), hn::Abs(g));
    return first * all(update.momentum_rate) / (second + epsilon);
  } else {
    first = blend(first, g, adam_beta1);
    second = blend(second, g * g, adam_beta2);
    return hn::MulAdd(first, all(update.momentum_rate), plain) /
           (hn::Sqrt(second * all(update.variance_correction)) + epsilon);
  }
}

template <Optimizer O>
void update_with(Update update, std::size_t count, const float* gradients, float* weights,
                 float* first_moment, float* second_moment) {
  for (std::size_t i = 0; i < count; i += width) {
    const std::size_t left = count - i;
    Vector first = load_up_to(left, first_moment + i);
    Vector second = load_up_to(left, second_moment + i);
    const Vector step = step_of<O>(update, load_up_to(left, gradients + i), first, second);
    store_up_to(left, hn::MulSub(load_up_to(left, weights + i), all(update.kept), step),
                weights + i);
    store_up_to(left, first, first_moment + i);
    store_up_to(left, second, second_moment + i);
  }
}

inline void update(const Update& update, std::size_t count, const float* gradients, float* weights,
                   float* first_moment, float* second_moment) {
  // In the order of `Optimizer`. Adam is Nadam with other numbers.
  constexpr std::array steps{update_with<Optimizer::adadelta>, update_with<Optimizer::nadam>,
                             update_with<Optimizer::adamax>,   update_with<Optimizer::nadam>,
                             update_with<Optimizer::rmsprop>,  update_with<Optimizer::sgd>};
  steps.at(static_cast<std::size_t>(update.optimizer))(update, count, gradients, weights,
                                                       first_moment, second_moment);
}

}  // namespace brood::nn::fused::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
