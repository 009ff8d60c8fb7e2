// Gathers images into a batch, and distorts them on the way.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "nn/training/distortion.hpp"

namespace brood::nn {

class Batch {
 public:
  /// So many bytes before and after each plane may be read, so that kernels load whole vectors.
  static constexpr std::size_t plane_gap = 64;

  Batch(const Sampling& sampling, int capacity);

  void clear() { samples_.clear(); }
  /// `pixels` is [y][x][channel], and must last until `finish`.
  void add(std::span<const std::uint8_t> pixels, const Distortion& distortion);
  /// Call after the last `add`.
  void finish(std::uint32_t noise_key);

  int size() const { return static_cast<int>(samples_.size()); }
  int capacity() const { return capacity_; }
  Shape shape() const { return sampling_.sample; }
  /// One channel of a sample, as [y][x]. The planes lie `plane_stride` bytes apart.
  const std::uint8_t* plane(int sample, int channel) const {
    return &bytes_[start_of(sample, channel)];
  }
  std::size_t plane_stride() const { return shape().pixels() + plane_gap; }
  /// A network's input is a byte times `input_scale`, plus this.
  float offset(int sample) const {
    return sampling_.photometric ? 0 : samples_[sample].distortion.brightness;
  }

 private:
  struct Sample {
    const std::uint8_t* image;
    Distortion distortion;
  };

  std::size_t start_of(int sample, int channel) const {
    return plane_gap + (sample * shape().channels + channel) * plane_stride();
  }

  Sampling sampling_;
  int capacity_;
  std::vector<Sample> samples_;
  std::vector<std::uint8_t> bytes_;
  std::vector<std::uint8_t> warped_;  // One sample, before its light is changed.
};

}  // namespace brood::nn
