#include "datasets/images/image_file.hpp"

#include <algorithm>
#include <functional>
#include <set>

#include "common/video_names.hpp"
#include "datasets/fingerprint.hpp"
#include "datasets/images/formats/formats.hpp"

namespace brood::datasets {
namespace {

using namespace std::string_view_literals;

struct ImageFormat {
  std::vector<std::string_view> signatures;
  std::vector<std::string_view> extensions;
  StoredImage (*decode)(std::string_view bytes, Decoding decoding);
};

const std::vector<ImageFormat> image_formats{
    {{"\x89PNG"}, {".png"}, decode_png},
    {{"\xff\xd8"}, {".jpg", ".jpeg", ".jpe", ".jfif", ".mpo"}, decode_jpeg},
    {{"RIFF"}, {".webp"}, decode_webp},
    {{"BM"}, {".bmp"}, decode_bmp},
    {{"GIF8"}, {".gif"}, decode_gif},
    {{"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv}, {".tif", ".tiff"}, decode_tiff},
    {{"P2", "P3", "P5", "P6"}, {".pgm", ".ppm", ".pnm"}, decode_pnm}};

/// The contents decide, as files are often renamed without being converted.
StoredImage decode_any(std::string_view bytes, Decoding decoding) {
  for (const ImageFormat& format : image_formats) {
    for (const std::string_view signature : format.signatures) {
      if (bytes.starts_with(signature)) return format.decode(bytes, decoding);
    }
  }
  if (bytes.empty()) throw Error("it is empty");
  throw Error("it is none of PNG, JPEG, WebP, BMP, GIF, TIFF, PGM and PPM");
}

bool is_all_gray(const Image& colour) {
  for (std::size_t i = 0; i < colour.pixels.size(); i += 3) {
    if (colour.pixels[i] != colour.pixels[i + 1] || colour.pixels[i] != colour.pixels[i + 2])
      return false;
  }
  return true;
}

/// Takes the source from the samples, and the pixels too unless the range is full.
void apply_range(StoredImage& stored, std::optional<ValueRange> given) {
  Image& image = stored.image;
  const auto channels = static_cast<int>(stored.samples.size() / image.height / image.width);
  const ValueRange values = values_in(stored.samples, {image.height, image.width, channels});
  image.source = {.digest = digest_of(std::as_bytes(std::span(stored.samples))), .values = values};
  const ValueRange range = given ? *given : range_covering({values});
  if (range.is_full()) return;
  image.channels = channels;
  image.pixels.resize(stored.samples.size());
  std::ranges::transform(stored.samples, image.pixels.begin(),
                         [&](int value) { return range.level_of(value); });
}

ImageFile decode_file(const fs::path& file, std::string_view bytes, Decoding decoding,
                      std::optional<ValueRange> range) try {
  StoredImage stored = decode_any(bytes, decoding);
  if (stored.has_16_bits && decoding == Decoding::size_only)
    stored = decode_any(bytes, Decoding::pixels);
  if (!stored.samples.empty()) apply_range(stored, range);
  Image& image = stored.image;
  if (decoding == Decoding::size_only) image.pixels = std::vector<std::uint8_t>();
  if (image.channels == 3 && is_all_gray(image)) image = with_channels(std::move(image), 1);
  image = stored.orientation.upright(std::move(image));
  if (stored.samples.empty())
    image.source.digest = digest_of(std::as_bytes(std::span(image.pixels)));
  return {.image = std::move(image), .orientation = stored.orientation};
} catch (const Error& error) {
  throw DamagedImage(file, error.what());
}

}  // namespace

Image blank_image(std::int64_t height, std::int64_t width, int channels, Decoding decoding) {
  if (height > max_image_side || width > max_image_side || height < 1 || width < 1)
    throw Error("it is {}x{}, and the limit is {} a side", width, height, max_image_side);
  Image image{
      .height = static_cast<int>(height), .width = static_cast<int>(width), .channels = channels};
  if (decoding == Decoding::pixels) image.pixels.resize(height * width * channels);
  return image;
}

ImageFile read_image_file(const fs::path& file, Decoding decoding,
                          std::optional<ValueRange> range) {
  const std::string bytes = read_regular_file(file);
  ImageFile result = decode_file(file, bytes, decoding, range);
  result.digest = Fingerprint::digest_of(bytes);
  return result;
}

std::optional<std::string> why_unreadable(const std::string& name) {
  static const std::set<std::string> pictures{".avif", ".cr2", ".dng", ".exr", ".heic", ".heif",
                                              ".jp2",  ".jxl", ".nef", ".pbm", ".psd",  ".tga"};
  const std::string extension = extension_of(name);
  if (pictures.contains(extension))
    return fmt::format("brood reads no {} files; convert them to PNG or JPEG", extension);
  if (is_video_file(name)) return "it is a video; brood label chooses frames of one to label";
  return std::nullopt;
}

}  // namespace brood::datasets

namespace brood {

Image read_image(const fs::path& file, std::optional<ValueRange> range) {
  return datasets::decode_file(file, read_file(file), datasets::Decoding::pixels, range).image;
}

Image decode_image(std::string_view bytes, const std::string& name) {
  return datasets::decode_file(name, bytes, datasets::Decoding::pixels, {}).image;
}

bool is_image_file(const std::string& name) {
  const std::string extension = extension_of(name);
  return std::ranges::any_of(datasets::image_formats, [&](const datasets::ImageFormat& format) {
    return std::ranges::count(format.extensions, extension) > 0;
  });
}

std::vector<std::string> find_images(const fs::path& folder) {
  std::vector<std::string> files = find_files(folder);
  std::erase_if(files, std::not_fn(is_image_file));
  return files;
}

}  // namespace brood
