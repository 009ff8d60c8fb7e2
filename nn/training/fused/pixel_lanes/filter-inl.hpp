// One channel of a depthwise convolution, forwards and backwards.
#if defined(BROOD_FUSED_PIXEL_LANES_FILTER_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef BROOD_FUSED_PIXEL_LANES_FILTER_INL
#undef BROOD_FUSED_PIXEL_LANES_FILTER_INL
#else
#define BROOD_FUSED_PIXEL_LANES_FILTER_INL
#endif

#include "nn/training/fused/pixel_lanes/kernels.hpp"
#include "nn/training/fused/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace brood::nn::fused::pixel_lanes::HWY_NAMESPACE {

using namespace fused::HWY_NAMESPACE;

/// Calls `sweep.operator()<N>(taps, adds)` for runs of taps whose weights fit in the registers. All
/// runs but the first add to what is there.
template <class Tap>
void in_runs(std::span<Tap> taps, const auto& sweep) {
  for (std::size_t done = 0; done < taps.size();) {
    const auto run = [&]<int Count>() {
      if (taps.size() - done < Count) return false;
      sweep.template operator()<Count>(&taps[done], done > 0);
      done += Count;
      return true;
    };
    run.template operator()<9>() || run.template operator()<4>() || run.template operator()<2>() ||
        run.template operator()<1>();
  }
}

template <int Count>
void filter_run(Extent extent, const FilterTap* taps, bool adds, const float* in, float* out) {
  const std::int8_t* const mask = extent.grid.mask.data();
  Vector weights[Count];
  const float* shifted[Count];
  HWY_UNROLL(9) for (int t = 0; t < Count; ++t) {
    weights[t] = all(taps[t].weight);
    shifted[t] = in + taps[t].shift;
  }
  for (std::size_t i = 0, end = extent.length(); i < end; i += width) {
    Vector sum = adds ? load(out + i) : all(0);
    HWY_UNROLL(9)
    for (int t = 0; t < Count; ++t)
      sum = hn::MulAdd(weights[t], hn::LoadU(floats, shifted[t] + i), sum);
    store(masked(sum, mask + i), out + i);
  }
}

inline void filter(Extent extent, std::span<const FilterTap> taps, const float* in, float* out) {
  in_runs(taps, [&]<int Count>(const FilterTap* run, bool adds) {
    filter_run<Count>(extent, run, adds, in, out);
  });
}

/// Each load of the output's gradient serves both the input's gradient and a weight's.
template <int Count>
void filter_run_backward(Extent extent, FilterTap* taps, bool adds, const float* in,
                         const float* out_gradient, float* in_gradient) {
  Vector weights[Count];
  Vector gradients[Count];
  const float* shifted[Count];
  HWY_UNROLL(9) for (int t = 0; t < Count; ++t) {
    weights[t] = all(taps[t].weight);
    gradients[t] = all(0);
    shifted[t] = out_gradient - taps[t].shift;
  }
  for (std::size_t i = 0, end = extent.length(); i < end; i += width) {
    const Vector value = load(in + i);
    Vector sum = adds ? load(in_gradient + i) : all(0);
    HWY_UNROLL(9) for (int t = 0; t < Count; ++t) {
      const Vector gradient = in_register(hn::LoadU(floats, shifted[t] + i));
      sum = hn::MulAdd(weights[t], gradient, sum);
      gradients[t] = hn::MulAdd(value, gradient, gradients[t]);
    }
    store(sum, in_gradient + i);
  }
  HWY_UNROLL(9) for (int t = 0; t < Count; ++t) taps[t].gradient += total(gradients[t]);
}

inline void filter_backward(Extent extent, std::span<FilterTap> taps, const float* in,
                            const float* out_gradient, float* in_gradient) {
  in_runs(taps, [&]<int Count>(FilterTap* run, bool adds) {
    filter_run_backward<Count>(extent, run, adds, in, out_gradient, in_gradient);
  });
}

}  // namespace brood::nn::fused::pixel_lanes::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
