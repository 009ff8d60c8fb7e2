#include "nn/training/batch.hpp"

#include <hwy/cache_control.h>

#include <algorithm>
#include <numbers>

#include "nn/training/fused/kernels.hpp"

namespace brood::nn {
namespace {

constexpr std::array luma_shares{0.299F, 0.587F, 0.114F};

/// As `Warp` has it.
std::array<float, 6> position_map(const Distortion& distortion, const Sampling& sampling) {
  const auto source = [&](float column, float row) {
    return distortion.source_of({column + 0.5F, row + 0.5F}, sampling.image, sampling.sample);
  };
  // Far apart, or the differences would be mostly rounding.
  constexpr float far = 256;
  const Position first = source(0, 0);
  const Position right = source(far, 0);
  const Position below = source(0, far);
  return {(right.x - first.x) / far, (below.x - first.x) / far, first.x,
          (right.y - first.y) / far, (below.y - first.y) / far, first.y};
}

/// As [output channel][red, green, blue].
std::array<float, 9> colour_mix(const Distortion& distortion, int channels) {
  // Rodrigues' rotation about (1, 1, 1), which has the same three numbers in each row.
  const float cosine = std::cos(distortion.hue);
  const float mean = (1 - cosine) / 3;
  const float sine = std::sin(distortion.hue) * std::numbers::inv_sqrt3_v<float>;
  const std::array turned{mean + cosine, mean - sine, mean + sine};
  const float saturation = channels == 1 ? 0 : distortion.saturation;
  std::array<float, 9> mix{};
  for (int to = 0; to < 3; ++to) {
    for (int from = 0; from < 3; ++from) {
      mix.at(3 * to + from) =
          distortion.colour_gains.at(from) *
          std::lerp(luma_shares.at(from), turned.at((from + 3 - to) % 3), saturation);
    }
  }
  return mix;
}

bool changes_light(const Distortion& distortion) {
  return distortion.blur != 0 || distortion.tone != 0 || distortion.gain != 1 ||
         distortion.brightness != 0 || distortion.noise != 0;
}

}  // namespace

Batch::Batch(const Sampling& sampling, int capacity)
    : sampling_(sampling),
      capacity_(capacity),
      bytes_(start_of(capacity, 0)),
      warped_(start_of(1, 0)) {
  // Bilinear resampling reads squares of four pixels.
  if (std::min(sampling.image.height, sampling.image.width) < 2)
    sampling_.resampling = Resampling::nearest;
}

void Batch::add(std::span<const std::uint8_t> pixels, const Distortion& distortion) {
  samples_.push_back({.image = pixels.data(), .distortion = distortion});
  // A patch is then in the cache by the time of `finish`.
  constexpr std::size_t largest_patch = 4096;
  constexpr std::size_t cache_line = 64;
  for (std::size_t i = 0; pixels.size() <= largest_patch && i < pixels.size(); i += cache_line)
    hwy::Prefetch(&pixels[i]);
}

void Batch::finish(std::uint32_t noise_key) {
  const fused::Kernels& kernels = fused::kernels();
  for (int sample = 0; const auto& [image, distortion] : samples_) {
    const bool relights = sampling_.photometric && changes_light(distortion);
    std::uint8_t* const finished = &bytes_[start_of(sample, 0)];
    std::uint8_t* const warped = relights ? &warped_[plane_gap] : finished;
    kernels.warp(
        {.image = image,
         .sampling = sampling_,
         .position_map = position_map(distortion, sampling_),
         .colour_mix = sampling_.image.channels == 3 ? colour_mix(distortion, shape().channels)
                                                     : std::array<float, 9>()},
        warped, plane_stride());
    for (int channel = 0; relights && channel < shape().channels; ++channel) {
      const std::size_t start = channel * plane_stride();
      kernels.adjust_light(warped + start, shape(), distortion,
                           noise_key + static_cast<std::uint32_t>(start_of(sample, channel)),
                           finished + start);
    }
    ++sample;
  }
}

}  // namespace brood::nn
