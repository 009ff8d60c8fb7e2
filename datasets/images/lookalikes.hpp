// Finds the pictures that are most like each other, without comparing all pairs.
#pragma once

#include <functional>

#include "datasets/images/look.hpp"

namespace brood::datasets {

struct Lookalike {
  std::size_t position = 0;  // Among the looks.
  double distance = 0;
  bool is_near_copy = false;
};

/// For each look, the few nearest that are like it, the nearest first. Among more than some
/// hundreds, it may miss one. Only pairs of positions that `may_pair` accepts are compared.
std::vector<std::vector<Lookalike>> find_lookalikes(
    const std::vector<const Look*>& looks,
    const std::function<bool(std::size_t, std::size_t)>& may_pair);

}  // namespace brood::datasets
