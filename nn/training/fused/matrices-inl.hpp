// Products of matrices with long rows. The sums of a tile stay in registers, so that each load
// feeds several of them.
#if defined(BROOD_FUSED_MATRICES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef BROOD_FUSED_MATRICES_INL
#undef BROOD_FUSED_MATRICES_INL
#else
#define BROOD_FUSED_MATRICES_INL
#endif

#include <algorithm>

#include "nn/training/fused/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace brood::nn::fused::HWY_NAMESPACE {

/// AVX-512 has 32 registers, and the other instruction sets have 16.
constexpr bool has_many_registers = width == 16;

template <bool Pairs>
HWY_INLINE Vector multiply_add(Vector first, Vector second, Vector sum) {
  if constexpr (Pairs) {
    // Highway has this instruction only in a further target, for which all kernels would be
    // compiled.
    asm("vdpbf16ps %2, %1, %0" : "+v"(sum.raw) : "v"(first.raw), "v"(second.raw));
    return sum;
  } else {
    return hn::MulAdd(first, second, sum);
  }
}

struct Mix {
  const float* factors;
  std::size_t factor_stride;
  ScatteredRows in;
  EvenRows out;
};

/// `Rows` rows of the output from `row` on, and `Vectors` vectors of each from `column` on.
template <bool Pairs, int Rows, int Vectors>
HWY_INLINE void mix_tile(const Mix& mix, int row, std::size_t column) {
  Vector sums[Rows][Vectors];
  HWY_UNROLL(24) for (int i = 0; i < Rows * Vectors; ++i) sums[i / Vectors][i % Vectors] = all(0);
  const float* factors = mix.factors + row;
  const float* const in = mix.in.values + column;
  for (const std::ptrdiff_t start : mix.in.starts) {
    Vector inputs[Vectors];
    HWY_UNROLL(3)
    for (int v = 0; v < Vectors; ++v) inputs[v] = hn::LoadU(floats, in + start + v * width);
    HWY_UNROLL(8) for (int r = 0; r < Rows; ++r) {
      const Vector factor = all(factors[r]);
      HWY_UNROLL(3)
      for (int v = 0; v < Vectors; ++v)
        sums[r][v] = multiply_add<Pairs>(factor, inputs[v], sums[r][v]);
    }
    factors += mix.factor_stride;
  }
  float* out = mix.out.values + row * mix.out.stride + column;
  HWY_UNROLL(8) for (int r = 0; r < Rows; ++r, out += mix.out.stride) {
    HWY_UNROLL(3) for (int v = 0; v < Vectors; ++v) store(sums[r][v], out + v * width);
  }
}

/// Covers the rows from `row` on with tiles of `Rows`, and what is left with smaller ones.
template <bool Pairs, int Rows, int Vectors>
HWY_INLINE void mix_tiles(const Mix& mix, int row, std::size_t column) {
  for (; row + Rows <= mix.out.count; row += Rows) mix_tile<Pairs, Rows, Vectors>(mix, row, column);
  if constexpr (Rows > 1) mix_tiles<Pairs, Rows / 2, Vectors>(mix, row, column);
}

template <bool Pairs>
void mix_rows(const float* factors, std::size_t factor_stride, ScatteredRows in, EvenRows out,
              std::size_t length) {
  constexpr int rows = has_many_registers ? 8 : 4;
  const Mix mix{.factors = factors, .factor_stride = factor_stride, .in = in, .out = out};
  std::size_t column = 0;
  for (; column + 3 * width <= length && column + 4 * width != length; column += 3 * width)
    mix_tiles<Pairs, rows, 3>(mix, 0, column);
  for (; column + 2 * width <= length; column += 2 * width)
    mix_tiles<Pairs, rows, 2>(mix, 0, column);
  if (column < length) mix_tiles<Pairs, rows, 1>(mix, 0, column);
}

struct Dots {
  EvenRows first;
  ScatteredRows second;
  std::size_t length;
  float* sums;
  std::size_t sum_stride;
};

/// `Rows` of the first rows from `row` on, with four of the second rows from `other` on.
template <bool Pairs, int Rows>
HWY_INLINE void dot_tile(const Dots& dots, int row, std::size_t other) {
  const std::size_t others = std::min<std::size_t>(4, dots.second.starts.size() - other);
  const float* second[4];
  HWY_UNROLL(4)
  for (std::size_t k = 0; k < 4; ++k)
    second[k] = dots.second.values + dots.second.starts[other + std::min(k, others - 1)];
  const float* const first = dots.first.values + row * dots.first.stride;
  Vector sums[Rows][4];
  HWY_UNROLL(24) for (int i = 0; i < Rows * 4; ++i) sums[i / 4][i % 4] = all(0);
  for (std::size_t i = 0; i < dots.length; i += width) {
    Vector own[Rows];
    HWY_UNROLL(6) for (int r = 0; r < Rows; ++r) own[r] = load(first + r * dots.first.stride + i);
    HWY_UNROLL(4) for (int k = 0; k < 4; ++k) {
      const Vector value = in_register(hn::LoadU(floats, second[k] + i));
      HWY_UNROLL(6)
      for (int r = 0; r < Rows; ++r) sums[r][k] = multiply_add<Pairs>(value, own[r], sums[r][k]);
    }
  }
  HWY_UNROLL(6) for (int r = 0; r < Rows; ++r) {
    float* const to = dots.sums + (row + r) * dots.sum_stride + other;
    const hn::Full128<float> quad;
    if (others == 4) {
      hn::StoreU(hn::LoadU(quad, to) + totals_of(sums[r]), quad, to);
    } else {
      hn::StoreN(hn::LoadN(quad, to, others) + totals_of(sums[r]), quad, to, others);
    }
  }
}

/// Covers the first rows from `row` on with tiles of `Rows`, and what is left with smaller ones.
template <bool Pairs, int Rows>
HWY_NOINLINE void dot_tiles(const Dots& dots, int row) {
  // Two tiles of four rows are faster than one of six and one of two.
  const auto fits = [&](int left) { return left >= Rows && (Rows != 6 || left != 8); };
  for (; fits(dots.first.count - row); row += Rows) {
    for (std::size_t other = 0; other < dots.second.starts.size(); other += 4)
      dot_tile<Pairs, Rows>(dots, row, other);
  }
  if constexpr (Rows > 1) dot_tiles<Pairs, Rows == 6 ? 4 : (Rows + 1) / 2>(dots, row);
}

template <bool Pairs>
void dot_rows(EvenRows first, ScatteredRows second, std::size_t length, float* sums,
              std::size_t sum_stride) {
  // So much of a tile's first rows stays in the innermost cache while the second rows pass.
  constexpr std::size_t longest_part = 1024;
  const std::size_t parts = (length + longest_part - 1) / longest_part;
  const std::size_t part = in_whole_vectors((length + parts - 1) / parts);
  for (std::size_t done = 0; done < length;
       done += part, first.values += part, second.values += part) {
    dot_tiles<Pairs, has_many_registers ? 6 : 3>({.first = first,
                                                  .second = second,
                                                  .length = std::min(part, length - done),
                                                  .sums = sums,
                                                  .sum_stride = sum_stride},
                                                 0);
  }
}

template <bool Pairs>
constexpr Products products{.mix_rows = mix_rows<Pairs>, .dot_rows = dot_rows<Pairs>};

/// AMD's processors multiply pairs as fast as floats. Intel's take at least twice as long.
inline std::optional<Products> products_of_pairs() {
#if HWY_TARGET == HWY_AVX3
  if (__builtin_cpu_is("amd") && __builtin_cpu_supports("avx512bf16")) return products<true>;
#endif
  return std::nullopt;
}

inline void pair_rows(const float* low, const float* high, std::size_t length,
                      std::size_t high_length, float* out) {
  const auto rounded = [](const float* from) HWY_ATTR {
    return hn::BitCast(words, load(from)) + hn::Set(words, 0x8000);
  };
  for (std::size_t i = 0; i < length; i += width) {
    Words pair = hn::ShiftRight<16>(rounded(low + i));
    if (i < high_length) pair = hn::OrAnd(pair, rounded(high + i), hn::Set(words, 0xffff0000));
    store(hn::BitCast(floats, pair), out + i);
  }
}

}  // namespace brood::nn::fused::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
