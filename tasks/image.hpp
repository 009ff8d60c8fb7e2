// PNG and JPEG files as 8-bit pixels, with the values that are stored and no colour management.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace brood {

struct Image {
  int height = 0;
  int width = 0;
  int channels = 1;  // 1 or 3
  std::vector<std::uint8_t> pixels = {};
};

constexpr int max_image_side = 8192;

/// One channel if every pixel is gray, however the file stores it. Errors name the file.
Image read_image(const std::filesystem::path& file);

/// Colour becomes gray by the luma of BT.601.
Image with_channels(Image image, int channels);

std::string encode_png(const Image& image);

/// The PNG and JPEG files below a folder, with `frame9` before `frame10`. Hidden files and folders
/// are left out.
std::vector<std::filesystem::path> find_images(const std::filesystem::path& folder);

/// Orders names as `find_images` does.
bool comes_before(const std::string& first, const std::string& second);

}  // namespace brood
