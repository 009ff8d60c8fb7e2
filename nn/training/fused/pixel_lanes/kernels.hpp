// The kernels with a lane for each pixel, for the best instruction set that this machine has. Each
// works on one plane. All write zeros into the margins of values, but a gradient's margins may hold
// any finite numbers.
#pragma once

#include <cstdint>
#include <span>

#include "nn/training/fused/affine.hpp"
#include "nn/training/fused/pixel_lanes/grid.hpp"

namespace brood::nn::fused::pixel_lanes {

enum class Precision { float32, bfloat16 };

/// A plane that lasts from the way forwards to the way back.
struct StoredPlane {
  void* values;
  Precision precision;
  const void* next;  // The plane that comes next, which is fetched into the cache meanwhile.
};

/// How much of a plane is in use.
struct Extent {
  std::size_t length() const { return samples * grid.size; }

  const Grid& grid;
  int samples;
};

/// One channel of one sample, as a batch has it.
struct ImagePlane {
  const std::uint8_t* bytes;
  Shape shape;
  float offset;
};

/// A depthwise layer's tap in one channel.
struct FilterTap {
  std::ptrdiff_t shift;
  float weight;
  float gradient = 0;
};

struct Dropout {
  float rate;
  std::uint32_t counter;  // That of the first sample's first pixel.
  std::uint32_t per_pixel;
};

struct Kernels {
  /// Stores x - centre. Gives the sums of that and of its square.
  Sums (*store_plane)(Extent extent, const float* in, float centre, StoredPlane x);
  void (*activate_plane)(Extent extent, ChannelAffine affine, Activation activation, StoredPlane x,
                         float* out);
  /// Writes the gradient d of the affine's output, or adds it to the one that is there. Gives the
  /// sums of this d and of d * (x - mean).
  Sums (*activate_backward)(Extent extent, ChannelAffine affine, Activation activation,
                            StoredPlane x, const float* gradient, StoredPlane d, bool adds);
  void (*affine_backward)(Extent extent, AffineGradient gradient, StoredPlane x, StoredPlane d,
                          float* out);

  void (*filter)(Extent extent, std::span<const FilterTap> taps, const float* in, float* out);
  /// For the taps of one phase. Adds to their gradients, and writes that of the input. The margins
  /// of `out_gradient` must be zeros.
  void (*filter_backward)(Extent extent, std::span<FilterTap> taps, const float* in,
                          const float* out_gradient, float* in_gradient);

  // These three write no more than zeros into the margins. Their `Planes` are phases, and with a
  // stride of 0 one plane stands for all four.
  void (*split_image)(ImagePlane image, int stride, const Grid& grid, Planes out);
  void (*split)(Extent fine, const float* in, const Grid& coarse, Planes out);
  void (*interleave)(const Grid& coarse, Planes in, Extent fine, float* out);

  void (*pool)(Extent extent, Pooling pooling, Planes in, float* out);
  void (*pool_backward)(Extent extent, Pooling pooling, Planes in, const float* out_gradient,
                        Planes in_gradient);
  // In these two, `out` may be `in`.
  void (*drop)(Extent extent, Dropout dropout, const float* in, float* out);
  void (*add)(Extent extent, const float* in, const float* other, float* out);
};

const Kernels& kernels();

}  // namespace brood::nn::fused::pixel_lanes
