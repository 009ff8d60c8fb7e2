// The kernels that need no engine's layout, for the best instruction set that this machine has.
#pragma once

#include <bit>
#include <cstdint>
#include <optional>

#include "nn/training/distortion.hpp"
#include "nn/training/optimizer.hpp"

namespace brood::nn::fused {

/// The floats in the widest vector. The rows of matrices are a multiple of it long.
constexpr std::size_t widest_vector = 16;

inline std::size_t in_whole_vectors(std::size_t floats) {
  return (floats + widest_vector - 1) / widest_vector * widest_vector;
}

/// How a sample is drawn from its image.
struct Warp {
  const std::uint8_t* image;  // As [y][x][channel].
  Sampling sampling;
  /// The image's x as a function of the sample's column, its row and 1, and then its y.
  std::array<float, 6> position_map;
  /// Each channel of the sample as a mix of red, green and blue.
  std::array<float, 9> colour_mix;
};

/// Rows of a matrix that lie at equal distances, and start at whole vectors.
struct EvenRows {
  float* values;
  std::size_t stride;
  int count;
};

/// Rows that lie anywhere, and may overlap. A convolution has one for each tap and input channel.
struct ScatteredRows {
  const float* values;
  std::span<const std::ptrdiff_t> starts;
};

/// Two bfloat16 in the place of one float. One instruction multiplies two such pairs, and adds both
/// products to a float.
inline float pair_of(float low, float high) {
  const auto rounded = [](float value) {
    return (std::bit_cast<std::uint32_t>(value) + 0x8000) >> 16;
  };
  return std::bit_cast<float>(rounded(high) << 16 | rounded(low));
}

/// Products of matrices, in which each input is a float or else a pair.
struct Products {
  /// Each row of `out` becomes a weighted sum of the rows of `in`. `factors` are as [row of
  /// in][row of out], and their rows lie `factor_stride` apart.
  void (*mix_rows)(const float* factors, std::size_t factor_stride, ScatteredRows in, EvenRows out,
                   std::size_t length);
  /// Adds the dot product of each pair of rows to `sums`, which are as [row of first][row of
  /// second].
  void (*dot_rows)(EvenRows first, ScatteredRows second, std::size_t length, float* sums,
                   std::size_t sum_stride);
};

struct Kernels {
  Products of_floats;
  /// Only where they are faster than products of floats.
  std::optional<Products> of_pairs;
  /// Makes `length` pairs, whose `high` halves are zeros from `high_length` on. `out` may be `low`.
  void (*pair_rows)(const float* low, const float* high, std::size_t length,
                    std::size_t high_length, float* out);

  void (*update)(const Update& update, std::size_t count, const float* gradients, float* weights,
                 float* first_moment, float* second_moment);
  /// As `nn::focal_loss`.
  float (*focal_loss)(std::span<const float> heat, float weight, float* logits);

  // These two write up to a vector beyond each plane.
  /// Resamples an image into planes of [y][x].
  void (*warp)(const Warp& warp, std::uint8_t* planes, std::size_t plane_stride);
  /// Applies the blur, tone, gain, brightness and noise to one plane.
  void (*adjust_light)(const std::uint8_t* in, Shape shape, const Distortion& distortion,
                       std::uint32_t noise_key, std::uint8_t* out);
};

const Kernels& kernels();

}  // namespace brood::nn::fused
