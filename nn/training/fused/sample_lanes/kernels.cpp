// Compiles the kernels once for each instruction set, and picks among them at run time.
#include "nn/training/fused/sample_lanes/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "nn/training/fused/sample_lanes/kernels.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

#include "nn/training/fused/sample_lanes/convolve-inl.hpp"
#include "nn/training/fused/sample_lanes/correlate-inl.hpp"
#include "nn/training/fused/sample_lanes/finish-inl.hpp"
#include "nn/training/fused/sample_lanes/join-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace brood::nn::fused::sample_lanes::HWY_NAMESPACE {

const Kernels* table() {
  static constexpr Kernels all{.load_batch = load_batch,
                               .convolve = convolve,
                               .convolve_depthwise = convolve_depthwise,
                               .correlate = correlate,
                               .correlate_depthwise = correlate_depthwise,
                               .moments = moments,
                               .finish = finish,
                               .finish_backward = finish_backward,
                               .normalise_backward = normalise_backward,
                               .add = add,
                               .upsample = upsample,
                               .upsample_backward = upsample_backward};
  return &all;
}

}  // namespace brood::nn::fused::sample_lanes::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace brood::nn::fused::sample_lanes {

HWY_EXPORT(table);

const Kernels& kernels() { return *HWY_DYNAMIC_DISPATCH(table)(); }

}  // namespace brood::nn::fused::sample_lanes
#endif
