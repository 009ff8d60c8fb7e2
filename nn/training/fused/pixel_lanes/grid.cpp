#include "nn/training/fused/pixel_lanes/grid.hpp"

#include <algorithm>

#include "nn/training/fused/kernels.hpp"

namespace brood::nn::fused::pixel_lanes {
namespace {

/// Kernels that go row by row touch up to two vectors beyond a row's end.
std::size_t gap_for(const Grid& grid) {
  return in_whole_vectors(std::max(grid.reach(), 2 * widest_vector));
}

}  // namespace

Grid::Grid(int height, int width, int margin)
    : height(height),
      width(width),
      margin(margin),
      pitch(width + margin),
      size(in_whole_vectors((height + margin) * pitch)),
      mask(std::max(size, plane_limit / size * size)) {
  for (std::size_t sample = 0; sample < mask.size(); sample += size) {
    for (int y = 0; y < height; ++y) std::fill_n(&mask[sample + y * pitch], width, -1);
  }
}

Grids::Grids(const Network& network) {
  for (const Layer& layer : network.layers()) {
    int& margin = margins_[{layer.out.height, layer.out.width}];
    margin = std::max(margin, (layer.kernel / 2 + layer.stride - 1) / layer.stride);
  }
}

const Grid& Grids::of(Shape shape) {
  const Sides sides{shape.height, shape.width};
  return grids_.try_emplace(sides, shape.height, shape.width, margins_.at(sides)).first->second;
}

Planes Planes::make(Arena& arena, const Grid& grid, int samples, int count) {
  const std::size_t stride = stride_for(grid, samples);
  return {arena.floats(gap_for(grid) + count * stride) + gap_for(grid), stride};
}

Planes Planes::borrow(Arena& arena, const Grid& grid, int samples, int count) {
  const std::size_t stride = stride_for(grid, samples);
  return {arena.shared_floats(count * stride), stride};
}

// An odd number of cache lines, or the planes would compete for the same places in the cache.
std::size_t Planes::stride_for(const Grid& grid, int samples) {
  return (samples * grid.size + gap_for(grid)) | widest_vector;
}

std::vector<Tap> taps_of(const Layer& layer, const Grid& grid) {
  // The phase of an input's pixel, and its place there.
  const auto locate = [&](int pixel) {
    const int phase = (pixel % layer.stride + layer.stride) % layer.stride;
    return std::pair{phase, (pixel - phase) / layer.stride};
  };
  std::vector<Tap> taps;
  for (int index = 0; index < layer.taps(); ++index) {
    const auto [row_phase, row] =
        locate(index / layer.kernel - layer.padding_before(layer.in.height));
    const auto [column_phase, column] =
        locate(index % layer.kernel - layer.padding_before(layer.in.width));
    taps.push_back({.index = index,
                    .phase = row_phase * layer.stride + column_phase,
                    .shift = row * static_cast<std::ptrdiff_t>(grid.pitch) + column});
  }
  return taps;
}

}  // namespace brood::nn::fused::pixel_lanes
