// The seven activations and their slopes. None of them ever falls, so the largest input of a
// pooling window is also its largest output.
#if defined(BROOD_FUSED_ACTIVATIONS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef BROOD_FUSED_ACTIVATIONS_INL
#undef BROOD_FUSED_ACTIVATIONS_INL
#else
#define BROOD_FUSED_ACTIVATIONS_INL
#endif

#include "nn/network.hpp"
#include "nn/training/fused/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace brood::nn::fused::HWY_NAMESPACE {

template <Activation A>
HWY_INLINE Vector activate(Vector x) {
  if constexpr (A == Activation::linear) {
    return x;
  } else if constexpr (A == Activation::relu) {
    return hn::Max(all(0), x);
  } else if constexpr (A == Activation::hard_sigmoid) {
    return hn::Min(all(1), hn::Max(all(0), hn::MulAdd(x, all(0.2F), all(0.5F))));
  } else if constexpr (A == Activation::elu) {
    return hn::IfThenElse(x < all(0), decay(hn::Min(x, all(0))) - all(1), x);
  } else if constexpr (A == Activation::selu) {
    return hn::IfThenElse(x < all(0), all(selu_alpha * selu_scale), all(selu_scale)) *
           activate<Activation::elu>(x);
  } else if constexpr (A == Activation::sigmoid) {
    const Vector small = decay(hn::Neg(hn::Abs(x)));
    return hn::IfThenElse(x < all(0), small, all(1)) / (all(1) + small);
  } else {
    const Vector small = decay(hn::Abs(x) * all(-2));
    return hn::CopySignToAbs((all(1) - small) / (all(1) + small), x);
  }
}

/// The gradient of the input `x`, from that of the output.
template <Activation A>
HWY_INLINE Vector pass_back(Vector x, Vector gradient) {
  if constexpr (A == Activation::linear) {
    return gradient;
  } else if constexpr (A == Activation::relu) {
    return hn::IfThenElseZero(x > all(0), gradient);
  } else if constexpr (A == Activation::hard_sigmoid) {
    return hn::IfThenElseZero(hn::Abs(x) < all(2.5F), gradient * all(0.2F));
  } else if constexpr (A == Activation::elu) {
    return gradient * decay(hn::Min(x, all(0)));
  } else if constexpr (A == Activation::selu) {
    return hn::IfThenElse(x > all(0), all(selu_scale), all(selu_alpha * selu_scale)) *
           pass_back<Activation::elu>(x, gradient);
  } else {
    // Both are multiples of e / (1 + e)^2, with e = exp(-|x|) or exp(-2|x|).
    constexpr float steepness = A == Activation::tanh ? 2 : 1;
    const Vector small = decay(hn::Abs(x) * all(-steepness));
    const Vector sum = all(1) + small;
    return gradient * all(steepness * steepness) * small / (sum * sum);
  }
}

/// Calls `run.operator()<A>()` with the activation as its template argument.
template <int Index = 0>
auto with_activation(Activation activation, const auto& run) {
  constexpr auto candidate = static_cast<Activation>(Index);
  if constexpr (candidate != Activation::tanh) {
    if (activation != candidate) return with_activation<Index + 1>(activation, run);
  }
  return run.template operator()<candidate>();
}

}  // namespace brood::nn::fused::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
