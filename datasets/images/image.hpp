// Image files as upright 8-bit pixels, with the values that are stored and no colour management.
// All of it may be called from several threads.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "datasets/folders.hpp"
#include "datasets/images/value_range.hpp"

namespace brood {

/// What is known of the picture that an image was read, scaled or cut from.
struct ImageSource {
  std::uint32_t digest = 0;  // Of its pixels, whatever the file's name and format. 0 if unknown.
  std::optional<ValueRange> values = {};  // Of a file with more than 8 bits.
};

struct Image {
  int height = 0;
  int width = 0;
  int channels = 1;  // 1 or 3
  std::vector<std::uint8_t> pixels = {};
  ImageSource source = {};
};

constexpr int max_image_side = 8192;

/// One channel if every pixel is gray, however the file stores it. Errors name the file. Without a
/// `range`, a 16-bit file gets the range that shows it best.
Image read_image(const std::filesystem::path& file, std::optional<ValueRange> range = {});

/// The same for the bytes of a file. `name` is for errors.
Image decode_image(std::string_view bytes, const std::string& name);

/// For `ImageSource::digest`.
std::uint32_t digest_of(std::span<const std::byte> pixels);

/// Colour becomes gray by the luma of BT.601.
Image with_channels(Image image, int channels);

/// A part of an image, in pixels.
struct Area {
  double left = 0;
  double top = 0;
  double width = 0;
  double height = 0;
};

inline Area whole(const Image& image) {
  return {.width = static_cast<double>(image.width), .height = static_cast<double>(image.height)};
}

/// Bilinear, and wide enough in shrinking that every pixel counts.
Image scaled(const Image& image, const Area& area, int width, int height);

std::string encode_png(const Image& image);

/// By its extension.
bool is_image_file(const std::string& name);
/// Those of `find_files` that are.
std::vector<std::string> find_images(const std::filesystem::path& folder);

}  // namespace brood
