#include <sys/stat.h>

#include <set>
#include "common/crypto.hpp"

#include "datasets/images/drawing.hpp"
#include "datasets/images/image_file.hpp"
#include "tests/datasets/user_files.hpp"
#include "tests/fuzz.hpp"

namespace brood::datasets {
namespace {

using ImageFiles = UserFiles;
using testing::ElementsAre;

/// 8x6 pixels, red on the left and blue on the right, as Pillow saves them.
const std::map<std::string, std::string> two_colour_files{
    {"PNG",
     "iVBORw0KGgoAAAANSUhEUgAAAAgAAAAGCAIAAABxZ0isAAAAGmVYSWZNTQAqAAAACAABARIAAwAAAAEAAQAAAAAA"
     "ABPAdecAAAAaSURBVHicYzyhocEAAwkMC+BsJjgLDdBDAgAuaQIkOr+1uwAAAABJRU5ErkJggg=="},
    {"JPEG",
     "/9j/4AAQSkZJRgABAQAAAQABAAD/4QAiRXhpZgAATU0AKgAAAAgAAQESAAMAAAABAAEAAAAAAAD/2wBDAAIBAQEB"
     "AQIBAQECAgICAgQDAgICAgUEBAMEBgUGBgYFBgYGBwkIBgcJBwYGCAsICQoKCgoKBggLDAsKDAkKCgr/2wBDAQIC"
     "AgICAgUDAwUKBwYHCgoKCgoKCgoKCgoKCgoKCgoKCgoKCgoKCgoKCgoKCgoKCgoKCgoKCgoKCgoKCgoKCgr/wAAR"
     "CAAGAAgDAREAAhEBAxEB/8QAFAABAAAAAAAAAAAAAAAAAAAACP/EABgQAAIDAAAAAAAAAAAAAAAAAAAHRYPD/8QA"
     "FQEBAQAAAAAAAAAAAAAAAAAABwj/xAAZEQACAwEAAAAAAAAAAAAAAAAACEWEw8T/2gAMAwEAAhEDEQA/ABG7Yy7M"
     "ak9m63QUM1MPYwP/2Q=="},
    {"WebP",
     "UklGRloAAABXRUJQVlA4WAoAAAAIAAAABwAABQAAVlA4TBoAAAAvB0ABAA8wKEcBPRjy/EcLAIJI8N9rIqL/IUVY"
     "SUYaAAAATU0AKgAAAAgAAQESAAMAAAABAAEAAAAAAAA="},
    {"BMP",
     "Qk3GAAAAAAAAADYAAAAoAAAACAAAAAYAAAABABgAAAAAAJAAAADEDgAAxA4AAAAAAAAAAAAAKCjIKCjIKCjIKCjI"
     "yCgoyCgoyCgoyCgoKCjIKCjIKCjIKCjIyCgoyCgoyCgoyCgoKCjIKCjIKCjIKCjIyCgoyCgoyCgoyCgoKCjIKCjI"
     "KCjIKCjIyCgoyCgoyCgoyCgoKCjIKCjIKCjIKCjIyCgoyCgoyCgoyCgoKCjIKCjIKCjIKCjIyCgoyCgoyCgoyCgo"},
    {"GIF", "R0lGODdhCAAGAIEAAMgoKCgoyAAAAAAAACwAAAAACAAGAAAIFwABCAQQoGCAgQQNIjR4cCDDhQodGgwIADs="},
    {"TIFF",
     "SUkqADAAAACAMgUCiBQSBwWDwmDQSCw2FQqHQyIQ+FxFkRaKRiJRWMxONxqPQ2AgCgAAAQMAAQAAAAgAAAABAQMA"
     "AQAAAAYAAAACAQMAAwAAAK4AAAADAQMAAQAAAAUAAAAGAQMAAQAAAAIAAAARAQQAAQAAAAgAAAAVAQMAAQAAAAMA"
     "AAAWAQMAAQAAAAYAAAAXAQQAAQAAACgAAAAcAQMAAQAAAAEAAAAAAAAACAAIAAgA"},
    {"PPM",
     "UDYKOCA2CjI1NQrIKCjIKCjIKCjIKCgoKMgoKMgoKMgoKMjIKCjIKCjIKCjIKCgoKMgoKMgoKMgoKMjIKCjIKCjI"
     "KCjIKCgoKMgoKMgoKMgoKMjIKCjIKCjIKCjIKCgoKMgoKMgoKMgoKMjIKCjIKCjIKCjIKCgoKMgoKMgoKMgoKMjI"
     "KCjIKCjIKCjIKCgoKMgoKMgoKMgoKMg="}};

TEST_F(ImageFiles, EachFormatIsReadAndItsDamagedFilesAreErrorsAtWorst) {
  for (const auto& [format, text] : two_colour_files) {
    SCOPED_TRACE(format);
    const std::string bytes = decode_base64(text).value_or("");
    const Image image = read_image(save("file", bytes));
    ASSERT_EQ(image.pixels.size(), 8 * 6 * 3);
    EXPECT_NEAR(image.pixels.front(), 200, 4);
    EXPECT_NEAR(image.pixels.back(), 200, 4);
    const auto read = [&](const std::string& damaged_bytes) {
      const fs::path file = save("file", damaged_bytes);
      const Image size = read_image_file(file, Decoding::size_only).image;
      if (size.width * size.height > 100'000) return;
      const Image whole_image = read_image(file);
      EXPECT_EQ(whole_image.pixels.size(), size.width * size.height * whole_image.channels);
    };
    EXPECT_GT(fuzz(bytes, 400, read).refused, 20);
    // A file that is cut short gives its whole picture, or none.
    for (std::size_t size = 0; size < bytes.size(); ++size) {
      try {
        ASSERT_EQ(read_image(save("file", bytes.substr(0, size))).pixels, image.pixels) << size;
      } catch (const Error& error) {
        ASSERT_THAT(error.what(), testing::HasSubstr("file is no readable image"));
      }
    }
  }
}

std::string bitmap(int bits, int compression, const std::string& tables,
                   const std::string& pixels) {
  std::string bytes = "BM";
  const auto start = static_cast<std::int32_t>(54 + tables.size());
  for (const std::int32_t word :
       {0, 0, start, 40, 4, 2, 1 + (bits << 16), compression, 0, 0, 0, 0, 0})
    bytes.append(reinterpret_cast<const char*>(&word), sizeof word);
  return bytes + tables + pixels;
}

TEST_F(ImageFiles, BitmapsMayHaveRunsOrBitFields) {
  using namespace std::string_literals;
  const std::string grays = "\0\0\0\0\x10\x10\x10\0\x20\x20\x20\0"s;
  const std::string runs_of_8 = bitmap(8, 1, grays, "\4\1\0\0\0\3\2\0\2\0\1\1\0\1"s);
  EXPECT_THAT(read_image(save("a", runs_of_8)).pixels, ElementsAre(32, 0, 32, 16, 16, 16, 16, 16));
  EXPECT_THAT(read_image(save("a", bitmap(4, 2, grays, "\3\x12\0\2\0\1\1\x20\0\1"s))).pixels,
              ElementsAre(0, 0, 0, 32, 16, 32, 16, 0));
  const std::string masks = "\0\xf8\0\0\xe0\7\0\0\x1f\0\0\0"s;
  const Image green = read_image(save("a", bitmap(16, 3, masks, std::string(14, '\0') + "\xe0\7")));
  EXPECT_THAT(std::span(green.pixels).subspan(9, 3), ElementsAre(0, 255, 0));
  const auto read = [&](const std::string& bytes) {
    const Image size = read_image_file(save("a", bytes), Decoding::size_only).image;
    if (size.width * size.height < 100'000) read_image(folder() / "a");
  };
  EXPECT_GT(fuzz(runs_of_8, 1000, read).accepted, 20);
}

TEST_F(ImageFiles, AFifoOrDeviceIsRefusedAndALinkToAParentIsPassedOver) {
  draw("a/1.png", 2, 2);
  fs::create_directory_symlink(folder(), folder() / "a/up");
  EXPECT_THAT(find_images(folder()), ElementsAre("a/1.png"));
  fs::create_symlink("/dev/null", folder() / "a/3.png");
  EXPECT_ERROR(find_images(folder()), Error, "a/3.png is a device");
  fs::remove(folder() / "a/3.png");
  ASSERT_EQ(mkfifo((folder() / "a/2.png").c_str(), 0600), 0);
  EXPECT_ERROR(find_images(folder()), Error, "a/2.png is a FIFO");
  EXPECT_ERROR(read_image_file(folder() / "a/2.png", Decoding::pixels), Error, "is a FIFO");
}

TEST(Orientation, TurnsABoxAsItTurnsThePixels) {
  Image image{.height = 3, .width = 5, .pixels = std::vector<std::uint8_t>(15)};
  image.pixels[1] = 255;
  for (unsigned tag = 1; tag <= 8; ++tag) {
    const Orientation orientation = Orientation::of_tag(tag);
    const Area area = orientation.upright({.left = 1, .top = 0, .width = 1, .height = 1}, 5, 3);
    EXPECT_THAT(scaled(orientation.upright(image), area, 1, 1).pixels, ElementsAre(255)) << tag;
  }
}

TEST(Scaling, KeepsThePixelsAtTheSameSizeAndAveragesThemAtASmallerOne) {
  const Image image{.height = 1, .width = 4, .pixels = {0, 200, 0, 200}};
  EXPECT_EQ(scaled(image, whole(image), 4, 1).pixels, image.pixels);
  EXPECT_THAT(scaled(image, whole(image), 1, 1).pixels, ElementsAre(100));
}

TEST(Drawing, ABoxSurroundsItsAreaAndMayLieAnywhere) {
  Image image{.height = 30, .width = 40, .pixels = std::vector<std::uint8_t>(1200)};
  draw_boxes(image, {{{.left = 10, .top = 15, .width = 5, .height = 5}, {255, 0, 0}, "ball 0.9"}});
  const auto red_at = [&](std::size_t x, std::size_t y) {
    return image.pixels.at(3 * (y * 40 + x));
  };
  EXPECT_THAT(
      (std::array{red_at(8, 17), red_at(9, 17), red_at(10, 17), red_at(14, 17), red_at(15, 17)}),
      ElementsAre(0, 255, 0, 0, 255));
  EXPECT_EQ(red_at(30, 5), 255);
  draw_boxes(image, {{{.left = -1e12, .top = NAN, .width = 1e30, .height = 5}, {9, 0, 0}}});
  EXPECT_EQ(red_at(39, 29), 9);
}

TEST(Drawing, EachLetterHasItsOwnShape) {
  std::set<std::vector<std::uint8_t>> pictures;
  const std::array words{"größer", "GRÖßER", "grosser", "größér", "gr??er", "мяч", "луч", "\xff"};
  for (const char* word : words) {
    Image image = filled_image(80, text_height, {0, 0, 0});
    draw_text(image, 0, 0, word, {255, 255, 255});
    pictures.insert(image.pixels);
  }
  EXPECT_EQ(pictures.size(), words.size());
  EXPECT_THAT(std::string(end_that_fits("ööööööööööööx", 30)), testing::MatchesRegex("(ö){2,3}x"));
}

TEST(Drawing, CaptionsCoverNeitherEachOtherNorSmallBoxes) {
  const auto pixels_of = [](const Image& image, Colour colour) {
    int count = 0;
    for (auto pixel = image.pixels.begin(); pixel != image.pixels.end(); pixel += 3)
      count += std::equal(colour.begin(), colour.end(), pixel) ? 1 : 0;
    return count;
  };
  std::vector<DrawnBox> boxes;
  for (const auto& [left, top] : {std::pair(100.0, 100.0), {115, 100}, {105, 86}, {130, 104}})
    boxes.push_back({{left, top, 8, 8}, class_colour(static_cast<int>(boxes.size())), "ball 0.93"});
  Image together = filled_image(320, 240, {0, 60, 0});
  draw_boxes(together, boxes);
  for (const DrawnBox& box : boxes) {
    Image alone = filled_image(320, 240, {0, 60, 0});
    draw_boxes(alone, {box});
    EXPECT_EQ(pixels_of(together, box.colour), pixels_of(alone, box.colour));
  }
}

}  // namespace
}  // namespace brood::datasets
