#include "datasets/images/lettering.hpp"

#include <freetype/freetype.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <cmath>
#include <memory>

#include "common/errors.hpp"

namespace brood::datasets {
namespace {

// The file carries its own copyright notice and licence.
// clang-format off
// NOLINTNEXTLINE(modernize-avoid-c-arrays)
constexpr unsigned char font_file[] = {
#embed <DejaVuSans.ttf>
};
// clang-format on

/// The font's size and baseline, as shares of a line's height. Accents and descenders then fit.
constexpr double font_size = 0.85;
constexpr double baseline = 0.78;
constexpr std::size_t most_bytes = 1000;

void check(FT_Error error) {
  if (error != 0) throw Error("FreeType cannot draw text: its error is {}", error);
}

/// FreeType's objects belong to one thread.
FT_Face face_of_this_thread() {
  thread_local std::unique_ptr<FT_LibraryRec_, FT_Error (*)(FT_Library)> library(nullptr,
                                                                                 FT_Done_FreeType);
  thread_local FT_Face face = nullptr;  // The library frees it.
  if (face != nullptr) return face;
  FT_Library opened = nullptr;
  check(FT_Init_FreeType(&opened));
  library.reset(opened);
  check(FT_New_Memory_Face(opened, font_file, sizeof font_file, 0, &face));
  return face;
}

void add_ink(Image& line, const FT_Bitmap& glyph, int left, int top) {
  const int bottom = std::min(line.height, top + static_cast<int>(glyph.rows));
  const int right = std::min(line.width, left + static_cast<int>(glyph.width));
  for (int y = std::max(top, 0); y < bottom; ++y) {
    for (int x = std::max(left, 0); x < right; ++x) {
      std::uint8_t& pixel = line.pixels[y * line.width + x];
      pixel = std::max(pixel, glyph.buffer[(y - top) * glyph.pitch + x - left]);
    }
  }
}

}  // namespace

Image lettered(std::string_view text, int height) {
  FT_Face face = face_of_this_thread();
  check(FT_Set_Pixel_Sizes(face, 0, std::lround(font_size * height)));
  const auto characters = icu::UnicodeString::fromUTF8(text.substr(0, most_bytes));
  const int margin = 1 + height / 8;
  // Gives the line's width.
  const auto each_glyph = [&](FT_Int32 flags, const auto& visit) {
    int pen = margin;
    for (int i = 0; i < characters.length(); i = characters.moveIndex32(i, 1)) {
      check(FT_Load_Char(face, characters.char32At(i), flags));
      visit(*face->glyph, pen);
      pen += static_cast<int>(face->glyph->advance.x / 64);
    }
    return pen + margin;
  };

  Image line{.height = height, .width = each_glyph(FT_LOAD_DEFAULT, [](const auto&, int) {})};
  line.pixels.resize(static_cast<std::size_t>(line.width) * height);
  each_glyph(FT_LOAD_RENDER, [&](const FT_GlyphSlotRec& glyph, int pen) {
    add_ink(line, glyph.bitmap, pen + glyph.bitmap_left,
            static_cast<int>(std::lround(baseline * height)) - glyph.bitmap_top);
  });
  return line;
}

}  // namespace brood::datasets
