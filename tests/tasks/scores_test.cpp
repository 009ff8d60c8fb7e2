#include "tasks/ball_detector/scores.hpp"

#include <gtest/gtest.h>

namespace brood::ball {
namespace {

Scores score_of(Role role, const std::vector<float>& targets, const std::vector<float>& outputs) {
  const Patches patches{.shape = {.height = 16, .width = 32},
                        .outputs = outputs_of(role),
                        .names = std::vector<std::string>(targets.size() / outputs_of(role)),
                        .targets = targets};
  return score(role, patches, outputs);
}

TEST(Scores, AveragePrecisionIsTheMeanPrecisionAtEachBall) {
  EXPECT_DOUBLE_EQ(score_of(Role::classifier, {1, 0, 1, 0}, {0.9, 0.8, 0.7, 0.1}).quality,
                   (1 + 2.0 / 3) / 2);
}

TEST(Scores, EqualScoresGainNothingFromTheOrderOfPatches) {
  EXPECT_DOUBLE_EQ(score_of(Role::classifier, {1, 0, 0, 0}, {0.5, 0.5, 0.5, 0.5}).quality, 0.25);
}

TEST(Scores, APreclassifierIsJudgedByWhatItRejectsWithoutMissingABall) {
  EXPECT_DOUBLE_EQ(
      score_of(Role::preclassifier, {1, 0, 1, 0, 0, 0}, {0.9, 0.8, 0.7, 0.1, 0.2, 0.3}).quality,
      0.75);
}

TEST(Scores, APositionersErrorIsInPixels) {
  const Scores scores =
      score_of(Role::positioner, {0.5, 0.5, 0.25}, {0.5 + 3.0 / 32, 0.5 + 4.0 / 16, 1});
  EXPECT_EQ(scores.metrics, (Json{{"centre_error", 5}, {"radius_error", 12}, {"error", 13}}));
  EXPECT_EQ(scores.quality, -13);
}

}  // namespace
}  // namespace brood::ball
