#include "producer/api/changes.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace brood::producer {
namespace {

void compare(const Json& from, const Json& to, const std::string& gene, Json& changes);

/// What both lists start and end with is skipped, so that one new layer is one change.
void compare_lists(const Json::array_t& from, const Json::array_t& to, const std::string& gene,
                   Json& changes) {
  const std::ptrdiff_t start = std::ranges::mismatch(from, to).in1 - from.begin();
  const std::ptrdiff_t tail =
      std::mismatch(from.rbegin(), from.rend() - start, to.rbegin(), to.rend() - start).first -
      from.rbegin();
  const std::ptrdiff_t from_end = std::ssize(from) - tail;
  const std::ptrdiff_t to_end = std::ssize(to) - tail;
  for (std::ptrdiff_t i = start; i < std::max(from_end, to_end); ++i) {
    const std::string element = fmt::format("{}[{}]", gene, i);
    if (i >= to_end) {
      changes.push_back({{"gene", element}, {"from", from[i]}});
    } else if (i >= from_end) {
      changes.push_back({{"gene", element}, {"to", to[i]}});
    } else {
      compare(from[i], to[i], element, changes);
    }
  }
}

void compare(const Json& from, const Json& to, const std::string& gene, Json& changes) {
  if (from == to) return;
  if (from.is_array() && to.is_array()) {
    compare_lists(from.get_ref<const Json::array_t&>(), to.get_ref<const Json::array_t&>(), gene,
                  changes);
  } else if (from.is_object() && to.is_object()) {
    Json both = from;
    both.update(to);
    for (const auto& [key, value] : both.items()) {
      compare(from.value(key, Json()), to.value(key, Json()),
              gene.empty() ? key : fmt::format("{}.{}", gene, key), changes);
    }
  } else {
    changes.push_back({{"gene", gene}, {"from", from}, {"to", to}});
  }
}

}  // namespace

Json changes_between(const Json& parent, const Json& child) {
  Json changes = Json::array();
  compare(parent, child, "", changes);
  return changes;
}

}  // namespace brood::producer
