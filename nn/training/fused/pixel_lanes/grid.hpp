// Where pixels lie in memory. A plane is one channel of several samples, row after row. Zeros
// follow each row and each sample, so that a convolution's tap is the same plane at an offset.
#pragma once

#include <map>

#include "nn/network.hpp"
#include "nn/training/fused/pixel_lanes/arena.hpp"

namespace brood::nn::fused::pixel_lanes {

/// A plane has at most so many floats, unless one sample has more. A few planes then fit in the
/// innermost cache together.
constexpr std::size_t plane_limit = 2048;

/// The layout of all layers with one height and width.
struct Grid {
  Grid(int height, int width, int margin);

  /// The floats that are read before a plane's start and after its end.
  std::size_t reach() const { return margin * (pitch + 1); }

  int height;
  int width;
  int margin;         // So many columns and rows of zeros follow a sample's pixels.
  std::size_t pitch;  // From one row to the next.
  std::size_t size;   // From one sample to the next, in whole vectors.
  /// For the largest plane: -1 at each pixel, and 0 in the margins.
  std::vector<std::int8_t> mask;
};

/// Those of one network, each with the margin that its widest kernel needs.
class Grids {
 public:
  explicit Grids(const Network& network);

  const Grid& of(Shape shape);

 private:
  using Sides = std::pair<int, int>;
  std::map<Sides, int> margins_;
  std::map<Sides, Grid> grids_;
};

/// Planes for a group of samples, with a gap before and after each. It does not own its values.
struct Planes {
  static std::size_t stride_for(const Grid& grid, int samples);
  /// Filled with zeros.
  static Planes make(Arena& arena, const Grid& grid, int samples, int count);
  /// In the arena's shared memory, so filled with any finite numbers.
  static Planes borrow(Arena& arena, const Grid& grid, int samples, int count);

  float* operator[](int plane) const { return values + plane * stride; }
  Planes from(int plane) const { return {(*this)[plane], stride}; }

  float* values = nullptr;
  std::size_t stride = 0;
};

/// A stride of 2 reads four planes of its output's size, which are called phases. They hold the
/// pixels of the even or odd columns in the even or odd rows. A stride of 1 has a single phase.
inline int phase_count(int stride) { return stride * stride; }

/// One position of a convolution's kernel.
struct Tap {
  int index;  // Among the layer's taps.
  int phase;
  std::ptrdiff_t shift;  // From the pixel that is written to the pixel that is read.
};

/// `grid` is that of the layer's output.
std::vector<Tap> taps_of(const Layer& layer, const Grid& grid);

}  // namespace brood::nn::fused::pixel_lanes
