// The memory of one engine, in huge pages where the system has them. A step goes through many
// megabytes in short runs, and with small pages each run would first miss in the TLB.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace brood::nn::fused::pixel_lanes {

class Arena {
 public:
  Arena() = default;
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena();

  /// Zeros that start at a cache line. Pages that are never touched take no memory.
  void* allocate(std::size_t bytes);
  float* floats(std::size_t count) { return static_cast<float*>(allocate(count * sizeof(float))); }
  /// Memory that all callers share, for values that none of them keeps.
  float* shared_floats(std::size_t count);

 private:
  std::vector<std::span<std::byte>> mappings_;
  std::span<std::byte> unused_;
  std::span<float> shared_;
};

}  // namespace brood::nn::fused::pixel_lanes
