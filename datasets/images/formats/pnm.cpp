// Netpbm's PGM and PPM, in binary or as text.
#include <algorithm>
#include <charconv>

#include "datasets/images/formats/formats.hpp"

namespace brood::datasets {
namespace {

unsigned take_pnm_number(std::string_view& bytes) {
  const auto skip_to = [&](std::size_t place) {
    bytes.remove_prefix(std::min(place, bytes.size()));
  };
  for (bool in_comment = true; in_comment;) {
    skip_to(bytes.find_first_not_of(" \t\r\n"));
    in_comment = bytes.starts_with('#');
    if (in_comment) skip_to(bytes.find_first_of("\r\n"));
  }
  unsigned number = 0;
  const auto [end, error] = std::from_chars(bytes.begin(), bytes.end(), number);
  if (error != std::errc()) throw Error("it is cut short or damaged");
  skip_to(end - bytes.begin());
  return number;
}

unsigned take_pnm_byte(std::string_view& bytes) {
  if (bytes.empty()) throw Error("it is cut short");
  return static_cast<std::uint8_t>(std::exchange(bytes, bytes.substr(1)).front());
}

}  // namespace

StoredImage decode_pnm(std::string_view bytes, Decoding decoding) {
  const bool is_text = bytes[1] == '2' || bytes[1] == '3';
  const int channels = bytes[1] == '3' || bytes[1] == '6' ? 3 : 1;
  bytes.remove_prefix(2);
  const unsigned width = take_pnm_number(bytes);
  const unsigned height = take_pnm_number(bytes);
  const unsigned white = take_pnm_number(bytes);
  if (white == 0 || white > 0xffff) throw Error("its largest value is not from 1 to 65535");
  take_pnm_byte(bytes);
  StoredImage stored{.image = blank_image(height, width, channels, decoding),
                     .has_16_bits = white > 0xff};
  for (std::uint8_t& pixel : stored.image.pixels) {
    unsigned value = is_text ? take_pnm_number(bytes) : take_pnm_byte(bytes);
    if (!is_text && white > 0xff) value = value << 8 | take_pnm_byte(bytes);
    if (stored.has_16_bits) stored.samples.push_back(std::min(value, white));
    pixel = (std::min(value, white) * 255 + white / 2) / white;
  }
  return stored;
}

}  // namespace brood::datasets
