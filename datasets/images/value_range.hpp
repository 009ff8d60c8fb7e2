// How the values of 16-bit files become 8-bit pixels. Many sensors use a small part of their 16
// bits.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "common/shape.hpp"

namespace brood {

struct ValueRange {
  /// `low` is black and `high` is white. Exported C has the same formula.
  std::uint8_t level_of(int value) const {
    const int span = high - low;
    return static_cast<std::uint8_t>(((std::clamp(value, low, high) - low) * 255 + span / 2) /
                                     span);
  }
  bool is_full() const { return *this == ValueRange(); }
  bool operator==(const ValueRange&) const = default;

  int low = 0;
  int high = 0xffff;
};

namespace datasets {

/// The darkest and the brightest square of 2x2 pixels, so that dead pixels and lines do not count.
ValueRange values_in(std::span<const std::uint16_t> samples, Shape shape);

/// Covers all but the most extreme of these images, with a margin. The range is full if there is no
/// image, or if the images use half of their 16 bits.
ValueRange range_covering(std::vector<ValueRange> images);

/// Why little is left of an image with these `values` in that `range`, if so.
std::optional<std::string> why_unsuited(ValueRange values, ValueRange range);

/// A sentence on a range that is not full.
std::string describe(ValueRange range);

}  // namespace datasets
}  // namespace brood
