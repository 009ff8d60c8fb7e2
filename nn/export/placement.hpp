// Gives tensors places in one block of memory, which they share where their lives do not overlap.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

namespace brood::nn {

struct Tenant {
  std::size_t size = 0;
  /// The first and the last moment at which it is in use.
  int first = 0;
  int last = 0;
  std::size_t offset = 0;
};

/// From the largest down, each takes the first gap that is free for all its life. Gives the size of
/// the block.
inline std::size_t place_tenants(std::span<Tenant> tenants) {
  std::vector<Tenant*> by_size;
  for (Tenant& tenant : tenants) by_size.push_back(&tenant);
  std::ranges::stable_sort(by_size, std::greater(), &Tenant::size);
  std::vector<const Tenant*> placed;  // In the order of their offsets.
  std::size_t end = 0;
  for (Tenant* tenant : by_size) {
    for (const Tenant* other : placed) {
      if (other->last < tenant->first || other->first > tenant->last) continue;
      if (tenant->offset + tenant->size <= other->offset) break;
      tenant->offset = std::max(tenant->offset, other->offset + other->size);
    }
    placed.insert(std::ranges::upper_bound(placed, tenant->offset, {}, &Tenant::offset), tenant);
    end = std::max(end, tenant->offset + tenant->size);
  }
  return end;
}

}  // namespace brood::nn
