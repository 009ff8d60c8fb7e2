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

/// Writes the last vector of each row. That vector reaches beyond the row with zeros, over which
/// later rows are then written.
struct RowEnd {
  /// `last` is where the last vector starts.
  RowEnd(std::size_t columns, std::size_t last) : within(hn::FirstN(floats, columns - last)) {}

  HWY_INLINE void store(Vector value, float* to) const {
    hn::StoreU(hn::IfThenElseZero(within, value), floats, to);
  }

  hn::Mask<Floats> within;
};

inline std::size_t last_vector_of(int columns) { return (columns - 1) / width * width; }

/// `read(row, x)` gives the even and the odd columns from 2 * x on.
template <class Value>
HWY_INLINE void split_rows(const Value* in, Shape fine, std::size_t in_pitch, const Grid& coarse,
                           Planes out, const auto& read) {
  const int rows = std::min(fine.height, 2 * coarse.height);
  const std::size_t last = last_vector_of(coarse.width);
  const RowEnd even_end(coarse.width, last);
  const RowEnd odd_end(fine.width / 2, last);
  const std::size_t pitch = coarse.pitch;
  float* to = out[0];
  float* to_next = out[2];
  for (int y = 0; y < rows; ++y, in += in_pitch, to = std::exchange(to_next, to + pitch)) {
    for (std::size_t x = 0; x < last; x += width) {
      const auto [even, odd] = read(in, x);
      hn::StoreU(even, floats, to + x);
      hn::StoreU(odd, floats, to + out.stride + x);
    }
    const auto [even, odd] = read(in, last);
    even_end.store(even, to + last);
    odd_end.store(odd, to + out.stride + last);
  }
}

inline void split_image(ImagePlane image, int stride, const Grid& grid, Planes out) {
  const auto input = [offset = all(image.offset)](Vector bytes)
                         HWY_ATTR { return hn::MulAdd(bytes, all(input_scale), offset); };
  const std::size_t columns = image.shape.width;
  if (stride == 1) {
    for (int y = 0; y < grid.height; ++y) {
      for (std::size_t x = 0; x < columns; x += width)
        store_up_to(columns - x, input(load_bytes(image.bytes + y * columns + x)),
                    out[0] + y * grid.pitch + x);
    }
    return;
  }
  split_rows(image.bytes, image.shape, columns, grid, out,
             [=](const std::uint8_t* row, std::size_t x) HWY_ATTR {
               const hn::Rebind<std::uint16_t, Floats> pairs;
               const auto bytes =
                   hn::LoadU(hn::Repartition<std::uint8_t, decltype(pairs)>(), row + 2 * x);
               const Words pair = hn::PromoteTo(words, hn::BitCast(pairs, bytes));
               return std::array{input(byte_of<0>(pair)), input(byte_of<1>(pair))};
             });
}

inline void split(Extent fine, const float* in, const Grid& coarse, Planes out) {
  const auto read = [](const float* row, std::size_t x) HWY_ATTR {
    const Vector low = hn::LoadU(floats, row + 2 * x);
    const Vector high = hn::LoadU(floats, row + 2 * x + width);
    return std::array{hn::ConcatEven(floats, high, low), hn::ConcatOdd(floats, high, low)};
  };
  const Shape shape{.height = fine.grid.height, .width = fine.grid.width};
  for (int sample = 0; sample < fine.samples;
       ++sample, in += fine.grid.size, out.values += coarse.size)
    split_rows(in, shape, fine.grid.pitch, coarse, out, read);
}

inline void interleave(const Grid& coarse, Planes in, Extent fine, float* out) {
  const int rows = std::min(fine.grid.height, 2 * coarse.height);
  const int columns = std::min(fine.grid.width, 2 * coarse.width);
  const std::size_t last = last_vector_of(columns);
  const RowEnd end(columns, last);
  const std::size_t in_pitch = coarse.pitch;
  const std::size_t out_pitch = fine.grid.pitch;
  for (int sample = 0; sample < fine.samples; ++sample) {
    const float* from = in[0] + sample * coarse.size;
    const float* from_next = in[2] + sample * coarse.size;
    float* to = out + sample * fine.grid.size;
    for (int y = 0; y < rows;
         ++y, to += out_pitch, from = std::exchange(from_next, from + in_pitch)) {
      const auto read = [&](std::size_t x) HWY_ATTR {
        return hn::InterleaveWholeLower(floats, hn::LoadU(floats, from + x / 2),
                                        hn::LoadU(floats, from + in.stride + x / 2));
      };
      for (std::size_t x = 0; x < last; x += width) hn::StoreU(read(x), floats, to + x);
      end.store(read(last), to + last);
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
