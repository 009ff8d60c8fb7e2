#include "datasets/images/image.hpp"

#include <zlib.h>

#include <algorithm>
#include <cmath>

namespace brood {
namespace {

/// The old pixels along one axis that a new one is made of, and their weights.
using Filter = std::vector<std::pair<std::size_t, double>>;

std::vector<Filter> filters_along(double start, double length, int old_size, int new_size) {
  const double step = length / new_size;
  const double reach = std::max(1.0, step);
  std::vector<Filter> filters(new_size);
  for (int i = 0; i < new_size; ++i) {
    const double centre = start + (i + 0.5) * step - 0.5;
    double total = 0;
    for (auto old = static_cast<int>(std::ceil(centre - reach)); old < centre + reach; ++old) {
      const double weight = 1 - std::abs(old - centre) / reach;
      filters[i].emplace_back(std::clamp(old, 0, old_size - 1), weight);
      total += weight;
    }
    for (auto& [old, weight] : filters[i]) weight /= total;
  }
  return filters;
}

void add_weighted_row(double* __restrict sums, const std::uint8_t* __restrict row,
                      std::size_t count, double weight) {
  for (std::size_t i = 0; i < count; ++i) sums[i] += weight * row[i];
}

}  // namespace

std::uint32_t digest_of(std::span<const std::byte> pixels) {
  return crc32_z(0, reinterpret_cast<const Bytef*>(pixels.data()), pixels.size());
}

Image with_channels(Image image, int channels) {
  if (image.channels == channels) return image;
  const std::vector<std::uint8_t> from = std::move(image.pixels);
  const std::size_t count = from.size() / image.channels;
  image.pixels = std::vector<std::uint8_t>(count * channels);
  image.channels = channels;
  std::uint8_t* to = image.pixels.data();
  if (channels == 3) {
    for (const std::uint8_t gray : from) to = std::fill_n(to, 3, gray);
  } else {
    for (const std::uint8_t* rgb = from.data(); rgb != from.data() + from.size(); rgb += 3)
      *to++ = (299U * rgb[0] + 587U * rgb[1] + 114U * rgb[2] + 500) / 1000;
  }
  return image;
}

// Each new row is first mixed from old rows at their full width, and then narrowed.
Image scaled(const Image& image, const Area& area, int width, int height) {
  const std::vector<Filter> across = filters_along(area.left, area.width, image.width, width);
  const std::size_t channels = image.channels;
  const std::size_t first_column = across.front().front().first;
  const std::size_t columns_used = across.back().back().first + 1 - first_column;
  std::vector<double> mixed(columns_used * channels);
  Image result{.height = height,
               .width = width,
               .channels = image.channels,
               .pixels = std::vector<std::uint8_t>(channels * width * height),
               .source = image.source};
  std::uint8_t* out = result.pixels.data();
  for (const Filter& rows : filters_along(area.top, area.height, image.height, height)) {
    std::ranges::fill(mixed, 0);
    for (const auto& [y, weight] : rows) {
      const std::uint8_t* row = &image.pixels[(y * image.width + first_column) * channels];
      add_weighted_row(mixed.data(), row, mixed.size(), weight);
    }
    for (const Filter& columns : across) {
      for (std::size_t channel = 0; channel < channels; ++channel) {
        double value = 0;
        for (const auto& [x, weight] : columns)
          value += weight * mixed[(x - first_column) * channels + channel];
        // NOLINTNEXTLINE(bugprone-incorrect-roundings): it is never negative, and lround is slow.
        *out++ = static_cast<std::uint8_t>(value + 0.5);
      }
    }
  }
  return result;
}

}  // namespace brood
