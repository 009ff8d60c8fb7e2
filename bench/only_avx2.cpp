// Preloaded into any build of brood, this library keeps its kernels from using AVX-512.
#include <hwy/targets.h>

namespace {

// The better an instruction set, the lower its bit.
[[gnu::constructor]] void disable_better_sets() { hwy::DisableTargets(HWY_AVX2 - 1); }

}  // namespace
