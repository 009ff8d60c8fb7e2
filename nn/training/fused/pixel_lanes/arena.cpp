#include "nn/training/fused/pixel_lanes/arena.hpp"

#include <sanitizer/asan_interface.h>
#include <sys/mman.h>

#include <algorithm>
#include <new>

namespace brood::nn::fused::pixel_lanes {

Arena::~Arena() {
  for (const std::span<std::byte> mapping : mappings_) {
    ASAN_UNPOISON_MEMORY_REGION(mapping.data(), mapping.size());
    munmap(mapping.data(), mapping.size());
  }
}

void* Arena::allocate(std::size_t bytes) {
  constexpr std::size_t cache_line = 64;
  constexpr std::size_t least_mapping = std::size_t{32} << 20;
  // A spare line follows, in which AddressSanitizer reports any access.
  const std::size_t taken = (bytes / cache_line + 2) * cache_line;
  if (taken > unused_.size()) {
    const std::size_t size = std::max(taken, least_mapping);
    void* const start =
        mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED) throw std::bad_alloc();
    madvise(start, size, MADV_HUGEPAGE);
    unused_ = mappings_.emplace_back(static_cast<std::byte*>(start), size);
  }
  std::byte* const start = unused_.data();
  ASAN_POISON_MEMORY_REGION(start + bytes, taken - bytes);
  unused_ = unused_.subspan(taken);
  return start;
}

float* Arena::shared_floats(std::size_t count) {
  // With room to spare, later callers seldom need a new block.
  if (count > shared_.size()) shared_ = {floats(2 * count), 2 * count};
  return shared_.data();
}

}  // namespace brood::nn::fused::pixel_lanes
