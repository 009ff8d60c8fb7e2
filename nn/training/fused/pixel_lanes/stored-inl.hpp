// The ways into and out of a convolution's stored values: their moments, their affine and their
// activation. Each also runs backwards.
#if defined(BROOD_FUSED_PIXEL_LANES_STORED_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef BROOD_FUSED_PIXEL_LANES_STORED_INL
#undef BROOD_FUSED_PIXEL_LANES_STORED_INL
#else
#define BROOD_FUSED_PIXEL_LANES_STORED_INL
#endif

#include <hwy/cache_control.h>

#include "nn/training/fused/activations-inl.hpp"
#include "nn/training/fused/pixel_lanes/kernels.hpp"

HWY_BEFORE_NAMESPACE();
namespace brood::nn::fused::pixel_lanes::HWY_NAMESPACE {

using namespace fused::HWY_NAMESPACE;

/// A bfloat16 is the upper half of a float.
using HalfFloat = std::uint16_t;

/// A `StoredPlane` of a known type.
template <class Value>
struct Stored {
  explicit Stored(StoredPlane plane)
      : values(static_cast<Value*>(plane.values)), next(static_cast<const Value*>(plane.next)) {}

  HWY_INLINE Vector read(std::size_t i) const {
    hwy::Prefetch(next + i);
    if constexpr (std::is_same_v<Value, float>) {
      return load(values + i);
    } else {
      const Words lower = hn::PromoteTo(words, hn::Load(hn::Rebind<Value, Floats>(), values + i));
      return hn::BitCast(floats, hn::ShiftLeft<16>(lower));
    }
  }

  HWY_INLINE void write(Vector value, std::size_t i) const {
    hwy::Prefetch(next + i);
    if constexpr (std::is_same_v<Value, float>) {
      store(value, values + i);
    } else {
      const hn::Rebind<Value, Floats> halves;
      const Words rounded = hn::BitCast(words, value) + hn::Set(words, 0x8000);
      hn::Store(hn::TruncateTo(halves, hn::ShiftRight<16>(rounded)), halves, values + i);
    }
  }

  Value* values;
  const Value* next;
};

auto with_type(StoredPlane plane, const auto& run) {
  return plane.precision == Precision::bfloat16 ? run(Stored<HalfFloat>(plane))
                                                : run(Stored<float>(plane));
}

/// Two of each sum, so that one addition need not wait for the last.
struct RunningSums {
  HWY_INLINE void add(Vector value, Vector factor) {
    plain = std::exchange(other_plain, plain + value);
    weighted = std::exchange(other_weighted, hn::MulAdd(value, factor, weighted));
  }
  HWY_INLINE Sums totals() const {
    return {.plain = total(plain + other_plain), .weighted = total(weighted + other_weighted)};
  }

  Vector plain;
  Vector weighted;
  Vector other_plain;
  Vector other_weighted;
};

template <class Plane>
Sums store_with(Extent extent, const float* in, float centre, Plane x) {
  const std::int8_t* const mask = extent.grid.mask.data();
  RunningSums sums{};
  HWY_UNROLL(2) for (std::size_t i = 0, end = extent.length(); i < end; i += width) {
    const Vector value = masked(load(in + i) - all(centre), mask + i);
    sums.add(value, value);
    x.write(value, i);
  }
  return sums.totals();
}

inline Sums store_plane(Extent extent, const float* in, float centre, StoredPlane plane) {
  return with_type(plane, [&](auto x) { return store_with(extent, in, centre, x); });
}

template <Activation A, class Plane>
void activate_with(Extent extent, ChannelAffine affine, Plane x, float* out) {
  const std::int8_t* const mask = extent.grid.mask.data();
  for (std::size_t i = 0, end = extent.length(); i < end; i += width) {
    const Vector value = hn::MulAdd(x.read(i), all(affine.scale), all(affine.shift));
    store(masked(activate<A>(value), mask + i), out + i);
  }
}

inline void activate_plane(Extent extent, ChannelAffine affine, Activation activation,
                           StoredPlane plane, float* out) {
  with_activation(activation, [&]<Activation A>() {
    with_type(plane, [&](auto x) { activate_with<A>(extent, affine, x, out); });
  });
}

template <Activation A, class Plane>
Sums activate_backward_with(Extent extent, ChannelAffine affine, Plane x, const float* gradient,
                            Plane d, bool adds) {
  const std::int8_t* const mask = extent.grid.mask.data();
  RunningSums sums{};
  HWY_UNROLL(2) for (std::size_t i = 0, end = extent.length(); i < end; i += width) {
    const Vector value = x.read(i);
    const Vector passed = pass_back<A>(hn::MulAdd(value, all(affine.scale), all(affine.shift)),
                                       masked(load(gradient + i), mask + i));
    sums.add(passed, value - all(affine.mean));
    d.write(adds ? passed + d.read(i) : passed, i);
  }
  return sums.totals();
}

inline Sums activate_backward(Extent extent, ChannelAffine affine, Activation activation,
                              StoredPlane plane, const float* gradient, StoredPlane d, bool adds) {
  return with_activation(activation, [&]<Activation A>() {
    return with_type(plane, [&]<class Plane>(Plane x) {
      return activate_backward_with<A>(extent, affine, x, gradient, Plane(d), adds);
    });
  });
}

template <class Plane>
void affine_backward_with(Extent extent, AffineGradient gradient, Plane x, Plane d, float* out) {
  const std::int8_t* const mask = extent.grid.mask.data();
  const Vector offset = all(gradient.offset - gradient.slope * gradient.mean);
  for (std::size_t i = 0, end = extent.length(); i < end; i += width) {
    const Vector shared = hn::MulAdd(x.read(i), all(gradient.slope), offset);
    store(masked(hn::MulAdd(d.read(i), all(gradient.scale), shared), mask + i), out + i);
  }
}

inline void affine_backward(Extent extent, AffineGradient gradient, StoredPlane plane,
                            StoredPlane d, float* out) {
  with_type(plane, [&]<class Plane>(Plane x) {
    affine_backward_with(extent, gradient, x, Plane(d), out);
  });
}

}  // namespace brood::nn::fused::pixel_lanes::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
