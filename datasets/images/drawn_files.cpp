#include "datasets/images/drawn_files.hpp"

#include "common/own_files.hpp"

namespace brood::datasets {
namespace {

using namespace std::string_view_literals;

/// A PNG chunk: its length, type, key, text and checksum.
constexpr auto drawing_mark = "\0\0\0\x16tEXtComment\0drawn by brood\x6c\x55\x3f\x45"sv;

}  // namespace

std::string encode_drawing(const Image& picture) {
  constexpr std::size_t end_of_header = 33;
  return encode_png(picture).insert(end_of_header, drawing_mark);
}

bool may_draw_to(const fs::path& file) { return may_replace(file, drawing_mark); }

void require_may_draw_to(const fs::path& file) {
  require_may_replace(file, drawing_mark, "drawing", "name another folder");
}

void write_drawing(const fs::path& file, const Image& picture) {
  require_may_draw_to(file);
  write_file(file, encode_drawing(picture));
}

}  // namespace brood::datasets
