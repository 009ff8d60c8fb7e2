#include "datasets/images/drawn_files.hpp"

#include "common/own_files.hpp"

namespace brood::datasets {
namespace {

using namespace std::string_view_literals;

/// A PNG chunk: its length, type, key, text and checksum.
constexpr auto drawing_mark = "\0\0\0\x16tEXtComment\0drawn by brood\x6c\x55\x3f\x45"sv;
constexpr std::size_t end_of_png_header = 33;

bool is_drawing(const std::string& start) { return start.find(drawing_mark) == end_of_png_header; }

}  // namespace

std::string encode_drawing(const Image& picture) {
  return encode_png(picture).insert(end_of_png_header, drawing_mark);
}

fs::path free_name_like(const fs::path& file) {
  fs::path name = file;
  for (int number = 2; !may_replace(name, is_drawing); ++number)
    name.replace_filename(fmt::format("{}-{}.png", file.stem().string(), number));
  return name;
}

void require_may_draw_to(const fs::path& file) {
  require_may_replace(file, is_drawing, "drawing", "name another folder");
}

void write_drawing(const fs::path& file, const Image& picture) {
  require_may_draw_to(file);
  write_file(file, encode_drawing(picture));
}

}  // namespace brood::datasets
