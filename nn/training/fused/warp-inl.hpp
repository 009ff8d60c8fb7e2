// Crops, zooms, turns and recolours one sample.
#if defined(BROOD_FUSED_WARP_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef BROOD_FUSED_WARP_INL
#undef BROOD_FUSED_WARP_INL
#else
#define BROOD_FUSED_WARP_INL
#endif

#include <hwy/cache_control.h>

#include <algorithm>
#include <cstring>

#include "nn/training/fused/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace brood::nn::fused::HWY_NAMESPACE {

/// Warps a run of vectors at a time. Vectors work out where to read, and blend what was read. The
/// reading itself is a plain loop, as gather instructions are slower than that on many processors.
template <int Channels, bool Bilinear>
class Warper {
 public:
  Warper(const Warp& warp, std::uint8_t* planes, std::size_t plane_stride)
      : warp_(warp), planes_(planes), plane_stride_(plane_stride) {}

  void run() {
    const Shape sample = warp_.sampling.sample;
    const auto [x_by_column, x_by_row, first_x, y_by_column, y_by_row, first_y] =
        warp_.position_map;
    const Side across(warp_.sampling.image.width);
    const Side down(warp_.sampling.image.height);
    std::size_t count = 0;
    for (int row = 0; row < sample.height; ++row) {
      const Vector row_x = all(static_cast<float>(row) * x_by_row + first_x);
      const Vector row_y = all(static_cast<float>(row) * y_by_row + first_y);
      for (int column = 0; column < sample.width; column += width) {
        const Vector columns = hn::Iota(floats, 0) + all(static_cast<float>(column));
        const auto x =
            across.locate(hn::MulAdd(columns, all(x_by_column), row_x), across_ + count * width);
        const auto y =
            down.locate(hn::MulAdd(columns, all(y_by_column), row_y), down_ + count * width);
        const auto pixel = y * hn::Set(integers, across.pixels) + x;
        hn::Store(Channels == 1 ? pixel : pixel + pixel + pixel, integers,
                  offsets_ + count * width);
        places_[count] = row * sample.width + column;
        if (++count == run_length) flush(std::exchange(count, 0));
      }
    }
    flush(count);
  }

 private:
  static constexpr std::size_t run_length = 16;
  static constexpr std::size_t run_pixels = run_length * width;

  /// The width or the height of the image.
  struct Side {
    explicit Side(int pixels) : pixels(pixels), last(all(static_cast<float>(pixels - 1))) {}

    /// The pixel at or before a position. Beyond the image, the edge is repeated.
    HWY_INLINE auto locate(Vector position, float* share_of_next) const {
      // In bilinear resampling a pixel's value belongs to its centre.
      position = hn::Clamp(Bilinear ? position - all(0.5F) : position, all(0), last);
      if constexpr (!Bilinear) return hn::ConvertInRangeTo(integers, position);
      const auto first = hn::ConvertInRangeTo(integers, hn::Min(position, last - all(1)));
      store(position - hn::ConvertTo(floats, first), share_of_next);
      return first;
    }

    int pixels;
    Vector last;
  };

  HWY_NOINLINE void flush(std::size_t count) {
    read(count * width);
    for (std::size_t i = 0; i < count; ++i) write(i);
  }

  HWY_INLINE void read(std::size_t pixels) {
    const std::uint8_t* const image = warp_.image;
    const int row = Channels * warp_.sampling.image.width;
    const int last = row * warp_.sampling.image.height - 1;
    const bool is_large = last > 1 << 14;
    for (std::size_t first = 0; first < pixels; first += 4) {
      // Frames are far larger than the cache, and the processor cannot foresee their next rows.
      if (is_large)
        hwy::Prefetch(image + std::min(offsets_[first] + (first & 4 ? 6 : 7) * row, last));
      HWY_UNROLL(4) for (std::size_t i = first; i < first + 4; ++i) {
        const std::uint8_t* const pixel = image + offsets_[i];
        if constexpr (!Bilinear) {
          std::memcpy(&upper_[i], pixel, Channels);
        } else if constexpr (Channels == 1) {
          std::memcpy(&upper_[i], pixel, 2);
          std::memcpy(&lower_[i], pixel + row, 2);
        } else {
          // Two pixels have six bytes. The two further ones are taken where the image has them.
          std::memcpy(&upper_[2 * i], pixel, 8);
          std::memcpy(&lower_[2 * i], pixel + row - 2, 8);
        }
      }
    }
  }

  HWY_INLINE void write(std::size_t vector) const {
    std::uint8_t* const out = planes_ + places_[vector];
    const std::array<Vector, Channels> values = blend(vector * width);
    if constexpr (Channels == 1) {
      store_bytes(values[0], out);
    } else {
      for (int channel = 0; channel < warp_.sampling.sample.channels; ++channel) {
        const float* const mix = warp_.colour_mix.data() + std::ptrdiff_t{3} * channel;
        store_bytes(hn::MulAdd(values[2], all(mix[2]),
                               hn::MulAdd(values[1], all(mix[1]), values[0] * all(mix[0]))),
                    out + channel * plane_stride_);
      }
    }
  }

  HWY_INLINE std::array<Vector, Channels> blend(std::size_t i) const {
    if constexpr (!Bilinear && Channels == 1) {
      return {byte_of<0>(hn::Load(words, upper_ + i))};
    } else if constexpr (!Bilinear) {
      const Words pixel = hn::Load(words, upper_ + i);
      return {byte_of<0>(pixel), byte_of<1>(pixel), byte_of<2>(pixel)};
    } else if constexpr (Channels == 1) {
      const Words upper = hn::Load(words, upper_ + i);
      const Words lower = hn::Load(words, lower_ + i);
      return {among(i, byte_of<0>(upper), byte_of<1>(upper), byte_of<0>(lower), byte_of<1>(lower))};
    } else {
      const auto [a, b] = halves(upper_ + 2 * i);  // As rgbr and gb..
      const auto [c, d] = halves(lower_ + 2 * i);  // As ..rg and brgb
      return {among(i, byte_of<0>(a), byte_of<3>(a), byte_of<2>(c), byte_of<1>(d)),
              among(i, byte_of<1>(a), byte_of<0>(b), byte_of<3>(c), byte_of<2>(d)),
              among(i, byte_of<2>(a), byte_of<1>(b), byte_of<0>(d), byte_of<3>(d))};
    }
  }

  /// The first and the second word of each pair.
  static HWY_INLINE std::array<Words, 2> halves(const std::uint32_t* pairs) {
    const Words low = hn::Load(words, pairs);
    const Words high = hn::Load(words, pairs + width);
    return {hn::ConcatEven(words, high, low), hn::ConcatOdd(words, high, low)};
  }

  HWY_INLINE Vector among(std::size_t i, Vector upper_left, Vector upper_right, Vector lower_left,
                          Vector lower_right) const {
    const Vector upper = hn::MulAdd(upper_right - upper_left, load(across_ + i), upper_left);
    const Vector lower = hn::MulAdd(lower_right - lower_left, load(across_ + i), lower_left);
    return hn::MulAdd(lower - upper, load(down_ + i), upper);
  }

  HWY_ALIGN std::int32_t offsets_[run_pixels];  // Of each pixel's first byte in the image.
  // The bytes that were read, from the row at the offset and from the one below.
  HWY_ALIGN std::uint32_t upper_[2 * run_pixels];
  HWY_ALIGN std::uint32_t lower_[2 * run_pixels];
  // How far between the four pixels each position lies.
  HWY_ALIGN float across_[run_pixels];
  HWY_ALIGN float down_[run_pixels];
  int places_[run_length];  // Of each vector in a plane.
  Warp warp_;
  std::uint8_t* planes_;
  std::size_t plane_stride_;
};

template <int Channels, bool Bilinear>
void warp_with(const Warp& warp, std::uint8_t* planes, std::size_t plane_stride) {
  Warper<Channels, Bilinear>(warp, planes, plane_stride).run();
}

inline void warp(const Warp& warp, std::uint8_t* planes, std::size_t plane_stride) {
  const bool is_bilinear = warp.sampling.resampling == Resampling::bilinear;
  const auto of_gray = is_bilinear ? warp_with<1, true> : warp_with<1, false>;
  const auto of_colour = is_bilinear ? warp_with<3, true> : warp_with<3, false>;
  (warp.sampling.image.channels == 3 ? of_colour : of_gray)(warp, planes, plane_stride);
}

}  // namespace brood::nn::fused::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
