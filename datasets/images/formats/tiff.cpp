// TIFF, by libtiff.
#include <tiffio.h>

#include <array>
#include <memory>

#include "datasets/images/formats/formats.hpp"

namespace brood::datasets {
namespace {

/// A file in memory, as libtiff wants to be given one.
struct TiffInput {
  static TiffInput& of(thandle_t handle) { return *static_cast<TiffInput*>(handle); }

  static tmsize_t read(thandle_t handle, void* out, tmsize_t size) {
    auto& [bytes, position, error] = of(handle);
    if (position >= bytes.size()) return 0;
    const std::size_t count = bytes.copy(static_cast<char*>(out), size, position);
    position += count;
    return static_cast<tmsize_t>(count);
  }
  static toff_t seek(thandle_t handle, toff_t offset, int from) {
    auto& [bytes, position, error] = of(handle);
    if (from == SEEK_SET) position = 0;
    if (from == SEEK_END) position = bytes.size();
    return position += offset;
  }
  static int keep_error(TIFF*, void* handle, const char*, const char* format, va_list arguments) {
    std::array<char, 200> text{};
    std::vsnprintf(text.data(), text.size(), format, arguments);
    of(handle).error = text.data();
    return 1;
  }

  std::string_view bytes;
  std::size_t position = 0;
  std::string error = "it is damaged";
};

using TiffFile = std::unique_ptr<TIFF, void (*)(TIFF*)>;

TiffFile open_tiff(TiffInput& input) {
  constexpr tmsize_t most_bytes = tmsize_t{8} * max_image_side * max_image_side;
  const std::unique_ptr<TIFFOpenOptions, void (*)(TIFFOpenOptions*)> options(TIFFOpenOptionsAlloc(),
                                                                             TIFFOpenOptionsFree);
  TIFFOpenOptionsSetMaxSingleMemAlloc(options.get(), most_bytes);
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), TiffInput::keep_error, &input);
  TIFFOpenOptionsSetWarningHandlerExtR(
      options.get(), [](TIFF*, void*, const char*, const char*, va_list) { return 1; }, nullptr);
  const auto write = [](thandle_t, void*, tmsize_t) { return tmsize_t{0}; };
  const auto close = [](thandle_t) { return 0; };
  const auto size = [](thandle_t handle) { return toff_t{TiffInput::of(handle).bytes.size()}; };
  return {TIFFClientOpenExt("the file", "r", &input, TiffInput::read, write, TiffInput::seek, close,
                            size, nullptr, nullptr, options.get()),
          TIFFClose};
}

template <class Number>
Number tiff_field(const TiffFile& file, ttag_t tag) {
  Number value = 0;
  TIFFGetFieldDefaulted(file.get(), tag, &value);
  return value;
}

/// libtiff multiplies colour by alpha, unless the file says that this has been done.
void keep_colour_under_alpha(const TiffFile& file) {
  std::uint16_t count = 0;
  const std::uint16_t* given = nullptr;
  if (TIFFGetField(file.get(), TIFFTAG_EXTRASAMPLES, &count, &given) == 0 || count == 0) return;
  std::vector<std::uint16_t> kinds(count, EXTRASAMPLE_ASSOCALPHA);
  TIFFSetField(file.get(), TIFFTAG_EXTRASAMPLES, count, kinds.data());
}

/// Calls `take` with the left, top, width, height, plane and values of each strip or tile.
void for_each_tiff_block(const TiffFile& file, const Image& size, int planes, const auto& take) {
  TIFF* const tiff = file.get();
  const bool is_tiled = TIFFIsTiled(tiff) != 0;
  const std::size_t width =
      is_tiled ? tiff_field<std::uint32_t>(file, TIFFTAG_TILEWIDTH) : size.width;
  const std::size_t height =
      tiff_field<std::uint32_t>(file, is_tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP);
  const tmsize_t bytes = is_tiled ? TIFFTileSize(tiff) : TIFFStripSize(tiff);
  if (width == 0 || height == 0 || bytes <= 0) throw Error("it is damaged");
  std::vector<std::uint16_t> block(bytes / 2 + 1);
  for (int plane = 0; plane < planes; ++plane) {
    for (std::size_t top = 0; std::cmp_less(top, size.height); top += height) {
      for (std::size_t left = 0; std::cmp_less(left, size.width); left += width) {
        const tmsize_t read = is_tiled
                                  ? TIFFReadTile(tiff, block.data(), left, top, 0, plane)
                                  : TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, top, plane),
                                                         block.data(), bytes);
        if (read < 0) throw Error("it is damaged");
        take(left, top, width, height, plane, block);
      }
    }
  }
}

/// Empty unless the file is in gray or RGB. Signed values count from their lowest.
std::vector<std::uint16_t> tiff_samples(const TiffFile& file, const Image& size) {
  const auto colours = tiff_field<std::uint16_t>(file, TIFFTAG_PHOTOMETRIC);
  const int channels = colours == PHOTOMETRIC_RGB ? 3 : 1;
  const int stored = tiff_field<std::uint16_t>(file, TIFFTAG_SAMPLESPERPIXEL);
  if (colours > PHOTOMETRIC_RGB || stored < channels) return {};
  const bool has_planes =
      tiff_field<std::uint16_t>(file, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
  const bool is_signed = tiff_field<std::uint16_t>(file, TIFFTAG_SAMPLEFORMAT) == SAMPLEFORMAT_INT;
  const int flipped = (colours == PHOTOMETRIC_MINISWHITE ? 0xffff : 0) ^ (is_signed ? 0x8000 : 0);
  std::vector<std::uint16_t> samples(static_cast<std::size_t>(size.height) * size.width * channels);
  const auto take = [&](std::size_t left, std::size_t top, std::size_t width, std::size_t height,
                        int plane, const std::vector<std::uint16_t>& block) {
    for (std::size_t y = 0; y < std::min(height, size.height - top); ++y) {
      for (std::size_t x = 0; x < std::min(width, size.width - left); ++x) {
        const std::size_t from = (y * width + x) * (has_planes ? 1 : stored);
        const std::size_t to = ((top + y) * size.width + left + x) * channels + plane;
        for (int i = 0; i < (has_planes ? 1 : channels); ++i)
          samples[to + i] = block.at(from + i) ^ flipped;
      }
    }
  };
  for_each_tiff_block(file, size, has_planes ? channels : 1, take);
  return samples;
}

}  // namespace

StoredImage decode_tiff(std::string_view bytes, Decoding decoding) {
  TiffInput input{.bytes = bytes};
  const TiffFile file = open_tiff(input);
  if (!file) throw Error("{}", input.error);
  const auto orientation = tiff_field<std::uint16_t>(file, TIFFTAG_ORIENTATION);
  StoredImage stored{
      .image = blank_image(tiff_field<std::uint32_t>(file, TIFFTAG_IMAGELENGTH),
                           tiff_field<std::uint32_t>(file, TIFFTAG_IMAGEWIDTH), 3, decoding),
      .orientation = Orientation::of_tag(orientation),
      .has_16_bits = tiff_field<std::uint16_t>(file, TIFFTAG_BITSPERSAMPLE) == 16};
  if (decoding == Decoding::size_only) return stored;

  keep_colour_under_alpha(file);
  // libtiff can mirror but not transpose. Asked for the file's own orientation, it does neither.
  Image& image = stored.image;
  std::vector<std::uint32_t> packed(image.pixels.size() / 3);
  if (TIFFReadRGBAImageOriented(file.get(), image.width, image.height, packed.data(), orientation,
                                /*stop_on_error=*/1) == 0) {
    throw Error("{}", input.error);
  }
  for (std::uint8_t* out = image.pixels.data(); const std::uint32_t pixel : packed) {
    *out++ = TIFFGetR(pixel);
    *out++ = TIFFGetG(pixel);
    *out++ = TIFFGetB(pixel);
  }
  if (stored.has_16_bits) stored.samples = tiff_samples(file, image);
  return stored;
}

}  // namespace brood::datasets
