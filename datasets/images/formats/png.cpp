// PNG, by libpng.
#include <png.h>

#include "datasets/images/formats/formats.hpp"

namespace brood {

// libpng's simple interface would apply the file's gamma, which the robot's camera does not.
datasets::StoredImage datasets::decode_png(std::string_view bytes, Decoding decoding) {
  struct Decoder {
    ~Decoder() { png_destroy_read_struct(&png, &info, nullptr); }
    png_structp png = png_create_read_struct(
        PNG_LIBPNG_VER_STRING, nullptr,
        [](png_structp, const char* cause) { throw Error("{}", cause); },
        [](png_structp, const char*) {});
    png_infop info = png_create_info_struct(png);
  } decoder;
  const auto& [png, info] = decoder;
  png_set_read_fn(png, &bytes, [](png_structp reader, png_bytep out, std::size_t size) {
    auto& rest = *static_cast<std::string_view*>(png_get_io_ptr(reader));
    if (rest.size() < size) throw Error("it is cut short");
    rest.remove_prefix(rest.copy(reinterpret_cast<char*>(out), size));
  });
  png_read_info(png, info);
  const int channels = (png_get_color_type(png, info) & PNG_COLOR_MASK_COLOR) != 0 ? 3 : 1;
  StoredImage stored{.image = blank_image(png_get_image_height(png, info),
                                          png_get_image_width(png, info), channels, decoding),
                     .has_16_bits = png_get_bit_depth(png, info) == 16};
  png_uint_32 exif_size = 0;
  if (png_bytep exif = nullptr; png_get_eXIf_1(png, info, &exif_size, &exif) != 0)
    stored.orientation = Orientation::in_exif({reinterpret_cast<const char*>(exif), exif_size});
  if (decoding == Decoding::size_only) return stored;

  png_set_expand(png);
  png_set_swap(png);  // To the byte order of the processors that brood runs on.
  png_set_strip_alpha(png);
  png_set_interlace_handling(png);
  Image& image = stored.image;
  if (stored.has_16_bits) stored.samples.resize(image.pixels.size());
  std::vector<png_bytep> rows(image.height);
  for (std::size_t y = 0; y < rows.size(); ++y) {
    const std::size_t first = y * image.width * channels;
    rows[y] = stored.has_16_bits ? reinterpret_cast<png_bytep>(&stored.samples[first])
                                 : &image.pixels[first];
  }
  png_read_image(png, rows.data());
  std::ranges::transform(stored.samples, image.pixels.begin(),
                         [](int value) { return ValueRange().level_of(value); });
  return stored;
}

std::string encode_png(const Image& image) {
  png_image png{};
  png.version = PNG_IMAGE_VERSION;
  png.height = image.height;
  png.width = image.width;
  png.format = image.channels == 1 ? PNG_FORMAT_GRAY : PNG_FORMAT_RGB;
  png.flags = PNG_IMAGE_FLAG_FAST;
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(png);
  std::string bytes(size, '\0');
  if (png_image_write_to_memory(&png, bytes.data(), &size, 0, image.pixels.data(), 0, nullptr) ==
      0) {
    throw Error("cannot encode a PNG: {}", static_cast<const char*>(png.message));
  }
  bytes.resize(size);
  return bytes;
}

}  // namespace brood
