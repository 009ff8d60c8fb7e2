#include "tasks/images/frame_detector/traits.hpp"

#include <gtest/gtest.h>

#include "common/random.hpp"
#include "tasks/images/frame_detector/boxes.hpp"
#include "tasks/images/frame_detector/first_genomes.hpp"

namespace brood::frames {
namespace {

/// A wedge on a noisy ground, whose point is to the left, to the right or up.
struct Wedge {
  enum Direction { left, right, up } direction = up;
  int least_side = 16;
  std::array<int, 3> colour = {230, 120, 30};
  int ground = 90;
};

datasets::ImageSet frames_of(const std::array<Wedge, 2>& classes, int count, std::uint64_t seed) {
  datasets::ImageSet set{.shape = {48, 64, 3}, .classes = {"first", "second"}};
  Random random(seed);
  for (int number = 0; number < count; ++number) {
    const auto& [direction, least_side, colour, ground] = classes.at(number % 2);
    const int side = least_side + random.between(0, 3);
    Image image{.height = 48,
                .width = 64,
                .channels = 3,
                .pixels = std::vector<std::uint8_t>(set.shape.size())};
    std::ranges::generate(image.pixels, [&] { return ground + random.below(12); });
    const int left = random.between(8, 56 - side);
    const int top = random.between(8, 40 - side);
    const double light = random.uniform(0.85, 1.05);
    for (int i = 0; i < side * side; ++i) {
      const int x = i % side;
      const int y = i / side;
      const int along = std::array{x, side - 1 - x, y}.at(direction);
      if (std::abs(2 * (direction == Wedge::up ? x : y) + 1 - side) > along) continue;
      for (int channel = 0; channel < 3; ++channel)
        image.pixels[3 * (64 * (top + y) + left + x) + channel] =
            static_cast<std::uint8_t>(light * colour.at(channel));
    }
    const auto size = static_cast<float>(side);
    // Labels are a little off, as real ones are.
    const auto centre = [&](int start) {
      return static_cast<float>(start + random.uniform(-1, 1)) + size / 2;
    };
    const Box box{number % 2, centre(left) / 64, centre(top) / 48, size / 64, size / 48};
    set.add(std::to_string(number), FrameLabels{.boxes = {box}}.as_target(), std::move(image));
  }
  return set;
}

Traits traits_of(const Wedge& first, const Wedge& second) {
  return Traits::of(frames_of({first, second}, 60, 1), frames_of({first, second}, 60, 2));
}

TEST(Traits, MirroringChangesOnlyClassesThatAreMirrorImages) {
  EXPECT_TRUE(traits_of({Wedge::left}, {Wedge::right}).mirroring_changes_classes);
  EXPECT_TRUE(traits_of({Wedge::left}, {Wedge::up}).remarks().empty());
}

TEST(Traits, TheFirstGenomesFollowTheSizesOfTheBoxes) {
  const auto genomes_for = [](const Traits& traits, int channels = 3) {
    return hand_made_genomes(
        {.frame = {480, 640, channels}, .max_macs = 15'000'000, .traits = traits});
  };
  const auto frames_of_first = [](const auto& genomes) {
    return genomes.front().frames.value_or(images::FrameGenes());
  };
  const auto field = genomes_for({.large_width = 0.4, .small_size = 0.02, .size_spread = 5});
  const Traits scanned{.large_width = 0.1, .small_size = 0.06, .size_spread = 1.5};
  const auto board = genomes_for(scanned);
  EXPECT_EQ(field.front().output_stride(), 4);
  EXPECT_EQ(board.front().output_stride(), 8);
  EXPECT_GT(frames_of_first(field).zoom, 1.5);
  EXPECT_LT(frames_of_first(board).zoom, 1.2);
  EXPECT_LT(board.back().convolutions.size(), field.back().convolutions.size());
  EXPECT_GT(frames_of_first(genomes_for(scanned, 1)).input_width,
            frames_of_first(board).input_width);

  const Traits measured = traits_of({.least_side = 14}, {.least_side = 19});
  EXPECT_NEAR(measured.small_size * std::sqrt(48 * 64), 14.5, 0.6);
  EXPECT_NEAR(measured.size_spread, 17.0 / 14, 0.01);
}

TEST(Traits, ColourChangesOnlyClassesOfNearlyOneColour) {
  EXPECT_TRUE(traits_of({}, {.colour = {230, 95, 30}}).colour_changes_classes);
  EXPECT_TRUE(traits_of({}, {.colour = {30, 90, 230}}).remarks().empty());
}

TEST(Traits, ZoomChangesClassesThatDifferOnlyInSize) {
  const Traits traits = traits_of({.least_side = 14}, {.least_side = 19});
  EXPECT_TRUE(traits.zoom_changes_classes);
  EXPECT_NEAR(traits.large_width, 22.0 / 64, 1e-6);
  EXPECT_NEAR(traits.large_height, 22.0 / 48, 1e-6);
}

TEST(Traits, LightChangesClassesThatDifferOnlyInBrightness) {
  EXPECT_TRUE(
      traits_of({.colour = {220, 220, 220}, .ground = 0}, {.colour = {130, 130, 130}, .ground = 0})
          .light_changes_classes);
}

}  // namespace
}  // namespace brood::frames
