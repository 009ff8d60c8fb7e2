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
  return stored;
}

}  // namespace brood::datasets
