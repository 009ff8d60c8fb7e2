// A number for each sequence, as a cell's `Number`.
#pragma once

#include "nn/vectors.hpp"
#include "tasks/time_series/machine/program.hpp"

namespace brood::series {

/// Each operation works on all four vectors, so the processor overlaps their long chains.
struct alignas(sizeof(FloatVector)) Lanes {
  static Lanes squash(Lanes x) {
    apply_tanh(x.a);
    apply_tanh(x.b);
    apply_tanh(x.c);
    apply_tanh(x.d);
    return x;
  }
  static Lanes gate(const Lanes& x) { return squash(x * 0.5F) * 0.5F + 0.5F; }

  static Lanes of(const Block& block) {
    const auto* part = reinterpret_cast<const FloatVector*>(block.data());
    return {part[0], part[1], part[2], part[3]};
  }
  void store(Block& block) const {
    auto* part = reinterpret_cast<FloatVector*>(block.data());
    part[0] = a;
    part[1] = b;
    part[2] = c;
    part[3] = d;
  }

  Lanes operator+(const Lanes& x) const { return {a + x.a, b + x.b, c + x.c, d + x.d}; }
  Lanes operator-(const Lanes& x) const { return {a - x.a, b - x.b, c - x.c, d - x.d}; }
  Lanes operator*(const Lanes& x) const { return {a * x.a, b * x.b, c * x.c, d * x.d}; }
  Lanes operator+(float x) const { return {a + x, b + x, c + x, d + x}; }
  Lanes operator*(float x) const { return {a * x, b * x, c * x, d * x}; }

  FloatVector a, b, c, d;
};
static_assert(sizeof(Lanes) == sizeof(Block));

}  // namespace brood::series
