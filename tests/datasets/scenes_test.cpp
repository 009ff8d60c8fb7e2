#include <deque>

#include "common/random.hpp"
#include "datasets/images/look.hpp"
#include "datasets/splitter.hpp"
#include "tests/datasets/user_files.hpp"

namespace brood::datasets {
namespace {

using testing::HasSubstr;

/// Frames of 32x32 pixels, with a ball of 6 on a floor of random tiles.
class RecordedFrames : public testing::Test {
 protected:
  void record(const std::string& name, std::uint64_t floor, int x, int y, int contrast = 100) {
    Image image{.height = 32, .width = 32, .pixels = std::vector<std::uint8_t>(1024)};
    for (int i = 0; i < 1024; ++i) {
      const bool is_ball = i % 32 >= x && i % 32 < x + 6 && i / 32 >= y && i / 32 < y + 6;
      image.pixels[i] =
          100 + (is_ball ? contrast : Random(floor, i / 128 * 8 + i % 32 / 4).between(0, contrast));
    }
    Look& look = looks_.emplace_back(image);
    look.set_objects({{.area = {x / 32.0, y / 32.0, 6 / 32.0, 6 / 32.0}}});
    items.push_back({.origin = name, .labels = {0}, .look = &look});
  }
  std::string random_name() { return std::to_string(random.next()); }

  std::string split() {
    Remarks remarks;
    complete_splits(items, remarks);
    warn_of_near_copies(items, "frames", remarks);
    return remarks.as_paragraph();
  }
  double share_of(Split split) const {
    return static_cast<double>(std::ranges::count(items, split, &SplitItem::split)) /
           static_cast<double>(items.size());
  }
  void expect_fair_shares() const {
    EXPECT_NEAR(share_of(Split::validation), 0.15, 0.09);
    EXPECT_NEAR(share_of(Split::test), 0.15, 0.09);
  }

  std::vector<SplitItem> items;
  Random random{1};

 private:
  std::deque<Look> looks_;
};

TEST_F(RecordedFrames, StayWholeThoughNamesHideThemAndTheirContrastIsLow) {
  for (int i = 0; i < 1500; ++i) record(random_name(), i / 25, i % 25, i / 25 % 26, 3);
  EXPECT_THAT(split(), HasSubstr("by what the pictures show"));
  for (int i = 0; i < 1500; ++i) ASSERT_EQ(items[i].split, items[i - i % 25].split) << i;
  expect_fair_shares();
}

TEST_F(RecordedFrames, OfOnlyThreeRecordingsGetASplitEach) {
  for (int i = 0; i < 75; ++i) record(random_name(), i / 25, i % 25, 9);
  split();
  for (int i = 0; i < 75; ++i) ASSERT_EQ(items[i].split, items[i - i % 25].split) << i;
}

TEST_F(RecordedFrames, ThatWereDealtIntoFoldersAreJoinedAgain) {
  for (int i = 0; i < 200; ++i)
    record(fmt::format("batch{}/{}", i % 7, random_name()), i / 20, i % 20, 9);
  split();
  for (int i = 0; i < 200; ++i) ASSERT_EQ(items[i].split, items[i - i % 20].split) << i;
}

TEST_F(RecordedFrames, OfAFixedCameraStillFillEverySplit) {
  for (int i = 0; i < 400; ++i)
    record(random_name(), 0, random.between(0, 26), random.between(0, 26));
  split();
  expect_fair_shares();
}

TEST_F(RecordedFrames, OfAFixedCameraKeepTheirFolders) {
  for (int i = 0; i < 400; ++i)
    record(fmt::format("day{}/{}", i / 50, i), 0, random.between(0, 26), random.between(0, 26));
  EXPECT_THAT(split(), HasSubstr("by subfolder"));
}

TEST_F(RecordedFrames, InGivenSplitsAreNamedWithTheirShareIfTheyLeak) {
  for (int i = 0; i < 200; ++i) {
    record(std::to_string(i), i / 20, i % 20, 9);
    if (i >= 180) items.back().split = Split::validation;
  }
  EXPECT_EQ(split(), "");
  for (int i = 5; i < 160; i += 8) items[i].split = Split::test;
  EXPECT_THAT(split(), HasSubstr("20 of 40 held-out frames (50%) have a near copy"));
}

}  // namespace
}  // namespace brood::datasets
