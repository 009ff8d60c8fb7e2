// The kernels that change a plane's resolution, and the plain ones that drop and add values.
#if defined(BROOD_FUSED_PIXEL_LANES_PHASES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef BROOD_FUSED_PIXEL_LANES_PHASES_INL
#undef BROOD_FUSED_PIXEL_LANES_PHASES_INL
#else
#define BROOD_FUSED_PIXEL_LANES_PHASES_INL
#endif

#include <algorithm>

#include "nn/training/fused/pixel_lanes/kernels.hpp"
#include "nn/training/fused/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace brood::nn::fused::pixel_lanes::HWY_NAMESPACE {

using namespace fused::HWY_NAMESPACE;

// A row's last vector reaches beyond the row, with zeros. Later rows are then written over those.
HWY_INLINE auto lanes_before(int end, int first) {
  return hn::FirstN(floats, std::clamp<int>(end - first, 0, width));
}
HWY_INLINE void store_row_part(Vector value, int x, int row_end, float* row) {
  if (x + static_cast<int>(width) > row_end)
    value = hn::IfThenElseZero(lanes_before(row_end, x), value);
  hn::StoreU(value, floats, row + x);
}

/// `read(sample, y, x)` gives the even and the odd columns from 2 * x on.
HWY_INLINE void split_rows(Shape fine, int samples, const Grid& coarse, Planes out,
                           const auto& read) {
  const int rows = std::min(fine.height, 2 * coarse.height);
  const int even_columns = coarse.width;
  const int odd_columns = fine.width / 2;
  const std::size_t size = coarse.size;
  const std::size_t pitch = coarse.pitch;
  for (int sample = 0; sample < samples; ++sample) {
    for (int y = 0; y < rows; ++y) {
      float* const row = out.values + y % 2 * 2 * out.stride + sample * size + y / 2 * pitch;
      for (int x = 0; x < even_columns; x += width) {
        const auto [even, odd] = read(sample, y, x);
        store_row_part(even, x, even_columns, row);
        store_row_part(odd, x, odd_columns, row + out.stride);
      }
    }
  }
}

inline void split_image(ImagePlane image, int stride, const Grid& grid, Planes out) {
  const auto input = [=](Vector bytes) HWY_ATTR {
    return hn::MulAdd(bytes, all(input_scale), all(image.offset));
  };
  const auto row = [=](std::size_t y) { return image.bytes + y * image.shape.width; };
  if (stride == 1) {
    for (int y = 0; y < grid.height; ++y) {
      for (int x = 0; x < grid.width; x += width)
        store_row_part(input(load_bytes(row(y) + x)), x, grid.width, out.values + y * grid.pitch);
    }
    return;
  }
  split_rows(image.shape, 1, grid, out, [=](int /*sample*/, int y, std::size_t x) HWY_ATTR {
    const hn::Rebind<std::uint16_t, Floats> pairs;
    const auto bytes = hn::LoadU(hn::Repartition<std::uint8_t, decltype(pairs)>(), row(y) + 2 * x);
    const Words pair = hn::PromoteTo(words, hn::BitCast(pairs, bytes));
    return std::array{input(byte_of<0>(pair)), input(byte_of<1>(pair))};
  });
}

inline void split(Extent fine, const float* in, const Grid& coarse, Planes out) {
  split_rows({.height = fine.grid.height, .width = fine.grid.width}, fine.samples, coarse, out,
             [in, size = fine.grid.size, pitch = fine.grid.pitch](int sample, int y, std::size_t x)
                 HWY_ATTR {
                   const float* const from = in + sample * size + y * pitch + 2 * x;
                   const Vector low = hn::LoadU(floats, from);
                   const Vector high = hn::LoadU(floats, from + width);
                   return std::array{hn::ConcatEven(floats, high, low),
                                     hn::ConcatOdd(floats, high, low)};
                 });
}

inline void interleave(const Grid& coarse, Planes in, Extent fine, float* out) {
  const int rows = std::min(fine.grid.height, 2 * coarse.height);
  const int columns = std::min(fine.grid.width, 2 * coarse.width);
  const std::size_t in_pitch = coarse.pitch;
  const std::size_t out_pitch = fine.grid.pitch;
  for (int sample = 0; sample < fine.samples;
       ++sample, in.values += coarse.size, out += fine.grid.size) {
    for (int y = 0; y < rows; ++y) {
      const float* const from = in.values + y % 2 * 2 * in.stride + y / 2 * in_pitch;
      float* const row = out + y * out_pitch;
      for (int x = 0; x < columns; x += 2 * width) {
        const Vector even = hn::LoadU(floats, from + x / 2);
        const Vector odd = hn::LoadU(floats, from + in.stride + x / 2);
        store_row_part(hn::InterleaveWholeLower(floats, even, odd), x, columns, row);
        if (const int next = x + static_cast<int>(width); next < columns)
          store_row_part(hn::InterleaveWholeUpper(floats, even, odd), next, columns, row);
      }
    }
  }
}

HWY_INLINE std::array<Vector, 4> window_at(Planes in, std::size_t i) {
  const float* const first = in.values + i;
  return {load(first), load(first + in.stride), load(first + 2 * in.stride),
          load(first + 3 * in.stride)};
}

HWY_INLINE Vector largest_of(const std::array<Vector, 4>& x) {
  return hn::Max(hn::Max(x[0], x[1]), hn::Max(x[2], x[3]));
}

inline void pool(Extent extent, Pooling pooling, Planes in, float* out) {
  for (std::size_t i = 0, end = extent.length(); i < end; i += width) {
    const auto x = window_at(in, i);
    store(pooling == Pooling::maximum ? largest_of(x) : (x[0] + x[1] + x[2] + x[3]) * all(0.25F),
          out + i);
  }
}

inline void pool_backward(Extent extent, Pooling pooling, Planes in, const float* out_gradient,
                          Planes in_gradient) {
  for (std::size_t i = 0, end = extent.length(); i < end; i += width) {
    const auto x = window_at(in, i);
    const Vector largest = largest_of(x);
    Vector unspent = load(out_gradient + i);
    HWY_UNROLL(4) for (int k = 0; k < 4; ++k) {
      // Of equal inputs the first takes it all, as in libtorch.
      const bool averages = pooling == Pooling::average;
      const Vector share =
          averages ? unspent * all(0.25F) : hn::IfThenElseZero(x[k] == largest, unspent);
      store(share, in_gradient.values + k * in_gradient.stride + i);
      if (!averages) unspent -= share;
    }
  }
}

inline void drop(Extent extent, Dropout dropout, const float* in, float* out) {
  const Grid& grid = extent.grid;
  const auto threshold = hn::Set(integers, dropout_threshold(dropout.rate));
  const Vector boost = all(1 / (1 - dropout.rate));
  for (int sample = 0; sample < extent.samples; ++sample) {
    for (int y = 0; y < grid.height; ++y) {
      for (int x = 0; x < grid.width; x += width) {
        const std::size_t i = sample * grid.size + y * grid.pitch + x;
        const std::uint32_t counter =
            dropout.counter + sample + (y * grid.width + x) * dropout.per_pixel;
        const auto dropped =
            hn::RebindMask(floats, noise_from(counter, dropout.per_pixel) < threshold);
        store_up_to(grid.width - x, hn::IfThenZeroElse(dropped, hn::LoadU(floats, in + i) * boost),
                    out + i);
      }
    }
  }
}

inline void add(Extent extent, const float* in, const float* other, float* out) {
  for (std::size_t i = 0, end = extent.length(); i < end; i += width)
    store(load(in + i) + load(other + i), out + i);
}

}  // namespace brood::nn::fused::pixel_lanes::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
