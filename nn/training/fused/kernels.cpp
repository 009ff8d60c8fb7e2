// Compiles the kernels once for each instruction set, and picks among them at run time.
#include "nn/training/fused/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "nn/training/fused/kernels.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

#include "nn/training/fused/focal_loss-inl.hpp"
#include "nn/training/fused/light-inl.hpp"
#include "nn/training/fused/matrices-inl.hpp"
#include "nn/training/fused/update-inl.hpp"
#include "nn/training/fused/warp-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace brood::nn::fused::HWY_NAMESPACE {

const Kernels* table() {
  static const Kernels all{.of_floats = products<false>,
                           .of_pairs = products_of_pairs(),
                           .pair_rows = pair_rows,
                           .update = update,
                           .focal_loss = focal_loss,
                           .warp = warp,
                           .adjust_light = adjust_light};
  return &all;
}

}  // namespace brood::nn::fused::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace brood::nn::fused {

HWY_EXPORT(table);

const Kernels& kernels() { return *HWY_DYNAMIC_DISPATCH(table)(); }

}  // namespace brood::nn::fused
#endif
