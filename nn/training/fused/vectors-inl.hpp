// The vector type of one instruction set, and the arithmetic that the kernels share.
// Like each -inl file, Highway includes it once for every instruction set.
#if defined(BROOD_FUSED_VECTORS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef BROOD_FUSED_VECTORS_INL
#undef BROOD_FUSED_VECTORS_INL
#else
#define BROOD_FUSED_VECTORS_INL
#endif

#include <hwy/highway.h>

#include <numbers>

#include "nn/training/fused/kernels.hpp"
#include "nn/training/noise.hpp"

HWY_BEFORE_NAMESPACE();
namespace brood::nn::fused::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::CappedTag<float, 16>;
using Vector = hn::Vec<Floats>;
constexpr Floats floats;
constexpr hn::RebindToUnsigned<Floats> words;
constexpr hn::RebindToSigned<Floats> integers;
constexpr std::size_t width = hn::MaxLanes(floats);
using Words = hn::Vec<decltype(words)>;

HWY_INLINE Vector load(const float* from) { return hn::Load(floats, from); }
HWY_INLINE void store(Vector value, float* to) { hn::Store(value, floats, to); }
HWY_INLINE Vector all(float value) { return hn::Set(floats, value); }
HWY_INLINE float total(Vector value) { return hn::ReduceSum(floats, value); }

/// Keeps the compiler from loading a value again for each of its uses.
HWY_INLINE Vector in_register(Vector value) {
  asm("" : "+v"(value.raw));
  return value;
}

// Masked loads and stores are slow on some processors, so only the last vector uses them.
HWY_INLINE Vector load_up_to(std::size_t count, const float* from) {
  return count >= width ? hn::LoadU(floats, from) : hn::LoadN(floats, from, count);
}
HWY_INLINE void store_up_to(std::size_t count, Vector value, float* to) {
  count >= width ? hn::StoreU(value, floats, to) : hn::StoreN(value, floats, to, count);
}

HWY_INLINE Vector load_bytes(const std::uint8_t* from) {
  const hn::Rebind<std::uint8_t, Floats> bytes;
  return hn::ConvertTo(floats, hn::PromoteTo(integers, hn::LoadU(bytes, from)));
}
/// Rounds, and clips to 0..255.
HWY_INLINE void store_bytes(Vector value, std::uint8_t* to) {
  const hn::Rebind<std::uint8_t, Floats> bytes;
  hn::StoreU(hn::DemoteTo(bytes, hn::NearestInt(value)), bytes, to);
}
/// Zero in the lanes where `mask` has 0. It has -1 in the others.
HWY_INLINE Vector masked(Vector value, const std::int8_t* mask) {
  const auto bits = hn::PromoteTo(integers, hn::LoadU(hn::Rebind<std::int8_t, Floats>(), mask));
  return hn::And(value, hn::BitCast(floats, bits));
}
/// One of the four bytes of each word, counted from the lowest.
template <int Place>
HWY_INLINE Vector byte_of(Words word) {
  const Words byte = hn::And(hn::ShiftRight<8 * Place>(word), hn::Set(words, 255));
  return hn::ConvertTo(floats, hn::BitCast(integers, byte));
}

using Quad = hn::Vec128<float>;

/// Adds a vector's halves until four lanes are left.
template <class Wide>
HWY_INLINE Quad fold(Wide value) {
  if constexpr (std::is_same_v<Wide, Quad>) {
    return value;
  } else {
    const hn::Half<hn::DFromV<Wide>> half;
    return fold(hn::LowerHalf(half, value) + hn::UpperHalf(half, value));
  }
}

/// The totals of four vectors, for less than four `total`s cost.
HWY_INLINE Quad totals_of(const Vector (&sums)[4]) {
  const auto pair_sums = [](Quad low, Quad high) HWY_ATTR {
    const hn::Full128<float> tag;
    return hn::ConcatEven(tag, high, low) + hn::ConcatOdd(tag, high, low);
  };
  return pair_sums(pair_sums(fold(sums[0]), fold(sums[1])),
                   pair_sums(fold(sums[2]), fold(sums[3])));
}

/// `nn::noise` of `counter`, and of further counters that lie `step` apart.
HWY_INLINE auto noise_from(std::uint32_t counter, std::uint32_t step = 1) {
  const auto factor = hn::Set(words, step * noise_first_factor);
  auto bits = hn::Set(words, counter * noise_first_factor) + hn::Iota(words, 0) * factor;
  bits = hn::Xor(bits, hn::ShiftRight<15>(bits)) * hn::Set(words, noise_second_factor);
  return hn::BitCast(integers, hn::ShiftRight<1>(hn::Xor(bits, hn::ShiftRight<13>(bits))));
}

/// e^x for x <= 0, as 2^n times Taylor's series of the rest. Its relative error is below 3e-7.
HWY_INLINE Vector decay(Vector x) {
  x = hn::Max(x, all(-80));
  const auto n = hn::NearestInt(x * all(std::numbers::log2e_v<float>));
  const Vector rest = hn::NegMulAdd(hn::ConvertTo(floats, n), all(std::numbers::ln2_v<float>), x);
  Vector sum = hn::MulAdd(rest, all(1.0F / 720), all(1.0F / 120));
  sum = hn::MulAdd(rest, sum, all(1.0F / 24));
  sum = hn::MulAdd(rest, sum, all(1.0F / 6));
  sum = hn::MulAdd(rest, sum, all(0.5F));
  sum = hn::MulAdd(rest, sum, all(1));
  sum = hn::MulAdd(rest, sum, all(1));
  return hn::BitCast(floats, hn::BitCast(integers, sum) + hn::ShiftLeft<23>(n));
}

}  // namespace brood::nn::fused::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
