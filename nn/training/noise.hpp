// Random bits as a function of a counter. All engines drop the same units with it, at any vector
// width, and a backward pass finds its mask again without storing it.
#pragma once

#include <cstdint>

namespace brood::nn {

constexpr std::uint32_t noise_first_factor = 0x9e3779b1;
constexpr std::uint32_t noise_second_factor = 0x85ebca6b;

/// From 0 to 2^31, exclusive. `noise_from` in the kernels is the same in vectors.
inline std::int32_t noise(std::uint32_t counter) {
  std::uint32_t bits = counter * noise_first_factor;
  bits = (bits ^ (bits >> 15)) * noise_second_factor;
  return static_cast<std::int32_t>((bits ^ (bits >> 13)) >> 1);
}

/// Where vectors hold one value of several samples, they come in blocks of this many lanes. Every
/// instruction set's vectors divide a block.
constexpr int lane_block = 32;

inline int lanes_for(int samples) { return (samples + lane_block - 1) / lane_block * lane_block; }

/// A unit is dropped if its noise is below this. Its counter is the layer's key plus its index in
/// [channel][pixel][lane], with the `lanes_for` a full batch.
inline std::int32_t dropout_threshold(float rate) {
  return static_cast<std::int32_t>(rate * 0x1p31F);
}

inline std::uint32_t layer_key(std::uint32_t step_key, std::size_t layer) {
  return noise(step_key + static_cast<std::uint32_t>(layer));
}

}  // namespace brood::nn
