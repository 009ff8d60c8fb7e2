// Matches the classes of a model, or of one data set, with those of another.
#pragma once

#include <algorithm>
#include <optional>

#include "datasets/folders.hpp"

namespace brood::images {

/// The index of that name, or else of one that differs only in letter case, spaces and dashes.
inline std::optional<int> class_named(const std::vector<std::string>& classes,
                                      const std::string& name) {
  auto found = std::ranges::find(classes, name);
  if (found == classes.end()) found = std::ranges::find(classes, plain_name(name), plain_name);
  if (found == classes.end()) return std::nullopt;
  return static_cast<int>(found - classes.begin());
}

/// For each class of some data, its index among other classes.
using Labels = std::vector<std::optional<int>>;

inline Labels labels_among(const std::vector<std::string>& classes,
                           const std::vector<std::string>& names) {
  Labels labels;
  labels.reserve(names.size());
  for (const std::string& name : names) labels.push_back(class_named(classes, name));
  return labels;
}

}  // namespace brood::images
