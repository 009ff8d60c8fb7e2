// Compiles the kernels once for each instruction set, and picks among them at run time.
#include "nn/training/fused/pixel_lanes/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "nn/training/fused/pixel_lanes/kernels.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

#include "nn/training/fused/pixel_lanes/filter-inl.hpp"
#include "nn/training/fused/pixel_lanes/phases-inl.hpp"
#include "nn/training/fused/pixel_lanes/stored-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace brood::nn::fused::pixel_lanes::HWY_NAMESPACE {

const Kernels* table() {
  static constexpr Kernels all{.store_plane = store_plane,
                               .activate_plane = activate_plane,
                               .activate_backward = activate_backward,
                               .affine_backward = affine_backward,
                               .filter = filter,
                               .filter_backward = filter_backward,
                               .split_image = split_image,
                               .split = split,
                               .interleave = interleave,
                               .pool = pool,
                               .pool_backward = pool_backward,
                               .drop = drop,
                               .add = add};
  return &all;
}

}  // namespace brood::nn::fused::pixel_lanes::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace brood::nn::fused::pixel_lanes {

HWY_EXPORT(table);

const Kernels& kernels() { return *HWY_DYNAMIC_DISPATCH(table)(); }

}  // namespace brood::nn::fused::pixel_lanes
#endif
