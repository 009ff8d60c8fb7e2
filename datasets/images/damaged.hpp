// A few damaged images are left out by name. Many mean that a copy went wrong, and are an error.
#pragma once

#include <functional>

#include "datasets/images/image_file.hpp"

namespace brood::datasets {

/// Calls `read` from several threads with the position of each of `names`, which lie below
/// `folder`. Tells for each whether `read` threw `DamagedImage`, and remarks on those.
std::vector<bool> read_all_but_damaged(const std::string& job, const fs::path& folder,
                                       const std::vector<std::string>& names, Remarks& remarks,
                                       const std::function<void(std::size_t)>& read);

/// `values` has one for each of `is_damaged`.
template <class Value>
void erase_damaged(std::vector<Value>& values, const std::vector<bool>& is_damaged) {
  std::vector<Value> kept;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!is_damaged[i]) kept.push_back(std::move(values[i]));
  }
  values = std::move(kept);
}

}  // namespace brood::datasets
