// The decoders. Each drops transparency, takes the first of several pictures, and throws a cause
// that does not name the file. `image_file.cpp` has their table.
#pragma once

#include "common/errors.hpp"
#include "datasets/images/image_file.hpp"

namespace brood::datasets {

struct StoredImage {
  Image image = {};
  Orientation orientation = {};
  bool has_16_bits = false;  // In the file.
  /// Of such a file in gray or RGB, as [y][x][channel]. `image` has their full range in 8 bits.
  std::vector<std::uint16_t> samples = {};
};

/// Checks the size before it allocates.
Image blank_image(std::int64_t height, std::int64_t width, int channels, Decoding decoding);

StoredImage decode_bmp(std::string_view bytes, Decoding decoding);
StoredImage decode_gif(std::string_view bytes, Decoding decoding);
StoredImage decode_jpeg(std::string_view bytes, Decoding decoding);
StoredImage decode_png(std::string_view bytes, Decoding decoding);
StoredImage decode_pnm(std::string_view bytes, Decoding decoding);
StoredImage decode_tiff(std::string_view bytes, Decoding decoding);
StoredImage decode_webp(std::string_view bytes, Decoding decoding);

}  // namespace brood::datasets
