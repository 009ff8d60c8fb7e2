#include "tasks/images/scoring/comparison.hpp"

#include <gmock/gmock.h>

#include "tasks/images/frame_detector/scores.hpp"
#include "tasks/images/frame_detector/unlabelled.hpp"

namespace brood::images {
namespace {

constexpr frames::Box true_ball{.x = 0.5, .y = 0.5, .width = 0.1, .height = 0.1};

ImageSet recordings_of_a_ball(int recordings, int length) {
  ImageSet set;
  for (int i = 0; i < recordings * length; ++i) {
    set.examples.push_back({.name = fmt::format("hall{}/{}.png", i / length, i),
                            .target = frames::FrameLabels{.boxes = {true_ball}}.as_target()});
  }
  return set;
}

/// A detector that finds the ball in all frames of a run of `length`, or in none.
std::unique_ptr<Scores> lucky_in_runs(const ImageSet& set, std::size_t length, double chance,
                                      Random& random) {
  std::vector<float> outputs;
  bool finds = false;
  for (std::size_t i = 0; i < set.size(); ++i) {
    if (i % length == 0) finds = random.chance(chance);
    frames::append_frame(outputs, std::vector(finds ? 1 : 0, true_ball));
  }
  return frames::score({.names = {"ball"}, .weights = {1}, .thresholds = {0.5}}, set, outputs);
}

Comparison::Difference map50_between(const Scores& first, const Scores& second,
                                     const ImageSet& set) {
  return Comparison::of(first, second, all_of(set)).value_or(Comparison{}).metrics.at("map50");
}

int winners_among_40(double first_chance, double second_chance) {
  const ImageSet set = recordings_of_a_ball(20, 6);
  Random random(1);
  int winners = 0;
  for (int pair = 0; pair < 40; ++pair) {
    const auto first = lucky_in_runs(set, 6, first_chance, random);
    const auto difference =
        map50_between(*first, *lucky_in_runs(set, 6, second_chance, random), set);
    if (difference.low > 0 || difference.high < 0) ++winners;
  }
  return winners;
}

TEST(Comparison, LuckWithWholeRecordingsSeldomMakesAWinner) {
  EXPECT_LE(winners_among_40(0.5, 0.5), 5);
}

TEST(Comparison, AClearlyBetterDetectorWins) { EXPECT_GE(winners_among_40(0.2, 0.9), 36); }

TEST(Comparison, FourFramesCannotTell) {
  const ImageSet set = recordings_of_a_ball(1, 4);
  Random random(1);
  const auto difference =
      map50_between(*lucky_in_runs(set, 1, 0, random), *lucky_in_runs(set, 1, 1, random), set);
  EXPECT_EQ(difference.second - difference.first, 1);
  EXPECT_EQ(difference.low, -1);
}

TEST(Teaching, ADoubtfulBoxCountsNeitherWay) {
  const auto labels = frames::taught_labels(
      {{.label = 0, .score = 0.5}, {.label = 1, .score = 0.5}, {.label = 1, .score = 0.1}},
      {0.4, 0.6});
  EXPECT_THAT(labels.boxes, testing::ElementsAre(testing::Field(&frames::Box::label, 0)));
  EXPECT_THAT(labels.difficult, testing::ElementsAre(testing::Field(&frames::Box::score, 0.5)));
}

}  // namespace
}  // namespace brood::images
