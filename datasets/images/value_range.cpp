#include "datasets/images/value_range.hpp"

#include <fmt/format.h>

namespace brood::datasets {

ValueRange values_in(std::span<const std::uint16_t> samples, Shape shape) {
  const std::size_t right = shape.width > 1 ? shape.channels : 0;
  const std::size_t row = static_cast<std::size_t>(shape.width) * shape.channels;
  const std::size_t below = shape.height > 1 ? row : 0;
  int darkest = 0xffff;
  int brightest = 0;
  for (std::size_t start = 0; start + below < samples.size(); start += row) {
    for (std::size_t i = start; i + right < start + row; ++i) {
      const auto [low, high] = std::minmax(
          {samples[i], samples[i + right], samples[i + below], samples[i + below + right]});
      darkest = std::min<int>(darkest, high);
      brightest = std::max<int>(brightest, low);
    }
  }
  return {std::min(darkest, brightest), std::max(darkest, brightest)};
}

ValueRange range_covering(std::vector<ValueRange> images) {
  if (images.empty()) return {};
  // Such as frames of a closed shutter, or with the sun in view.
  const std::size_t extremes = images.size() / 50;
  std::ranges::sort(images, {}, &ValueRange::low);
  const int low = images[extremes].low;
  std::ranges::sort(images, std::greater(), &ValueRange::high);
  const int high = images[extremes].high;
  if (high - low >= 0x8000) return {};
  const int margin = (high - low) / 8 + 1;
  return {std::max(low - margin, 0), std::min(high + margin, 0xffff)};
}

std::optional<std::string> why_unsuited(ValueRange values, ValueRange range) {
  const int middle = (values.low + values.high) / 2;
  if (middle < range.low || middle > range.high) {
    return fmt::format("its 16 bits hold values far outside {} to {}, the range of the training",
                       range.low, range.high);
  }
  const int levels = range.level_of(values.high) - range.level_of(values.low);
  if (levels > (range.is_full() ? 16 : 2) || values.high - values.low <= 4 * levels)
    return std::nullopt;
  return "it uses a far smaller part of its 16 bits than the training, and is read as nearly one "
         "gray level";
}

std::string describe(ValueRange range) {
  return fmt::format("The 16-bit values from {} to {} become 0 to 255.", range.low, range.high);
}

}  // namespace brood::datasets
