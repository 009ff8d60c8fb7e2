// Eight floats at a time, for evaluations that run in `brood` itself and so without Highway.
#pragma once

#include <cstddef>

// Clang only lints and sanitizes. It leaves out some constructors that a cloned function calls.
#ifdef __clang__
#define BROOD_FOR_EACH_PROCESSOR
#define BROOD_FOR_EACH_FAMILY
#else
/// Compiles a function, with what it inlines, for AVX2 too. Without FMA, both give the same bits.
#define BROOD_FOR_EACH_PROCESSOR [[gnu::target_clones("avx2", "default")]]
/// The same with AVX-512 and FMA, whose roundings differ, and with all that it calls inlined.
#define BROOD_FOR_EACH_FAMILY \
  [[gnu::target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default"), gnu::flatten]]
#endif

namespace brood {

constexpr std::size_t vector_width = 8;
/// Never passed by value, as the two versions of a function would do that differently.
using FloatVector [[gnu::vector_size(vector_width * sizeof(float))]] = float;

/// Lambert's continued fraction, cut where it is within 0.0001 of tanh.
template <class Floats>
[[gnu::always_inline]] inline void apply_tanh(Floats& x) {
  constexpr float saturated = 4.97F;
  x = x > saturated ? saturated : x;
  x = x < -saturated ? -saturated : x;
  const Floats square = x * x;
  x *= (135135 + square * (17325 + square * (378 + square))) /
       (135135 + square * (62370 + square * (3150 + square * 28)));
}

}  // namespace brood
