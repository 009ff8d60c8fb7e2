#include "tasks/images/ball_detector/scores.hpp"

#include <gmock/gmock.h>

#include "tasks/images/frame_detector/box_loss.hpp"
#include "tasks/images/frame_detector/heat_maps.hpp"
#include "tasks/images/frame_detector/scores.hpp"
#include "tasks/images/image_classifier/scores.hpp"
#include "tasks/images/scoring/intervals.hpp"
#include "tasks/images/scoring/precision_recall.hpp"

namespace brood::images {
namespace {

using ball::Role;

ImageSet labelled_as(const std::vector<float>& labels) {
  ImageSet images;
  for (const float label : labels) images.examples.push_back({.name = "", .target = {label}});
  return images;
}

double quality_of(Role role, const std::vector<float>& labels, const std::vector<float>& scores) {
  return ball::score(role, labelled_as(labels), scores, std::nullopt)->quality();
}

TEST(Scores, AveragePrecisionIsTheMeanPrecisionAtEachBall) {
  EXPECT_DOUBLE_EQ(quality_of(Role::classifier, {1, 0, 1, 0}, {0.9, 0.8, 0.7, 0.1}),
                   (1 + 2.0 / 3) / 2);
}

TEST(Scores, EqualScoresGainNothingFromTheOrderOfPatches) {
  EXPECT_DOUBLE_EQ(quality_of(Role::classifier, {1, 0, 0, 0}, {0.5, 0.5, 0.5, 0.5}), 0.25);
}

TEST(Scores, APreclassifierIsJudgedByWhatItRejectsWithoutMissingABall) {
  EXPECT_DOUBLE_EQ(
      quality_of(Role::preclassifier, {1, 0, 1, 0, 0, 0}, {0.9, 0.8, 0.7, 0.1, 0.2, 0.3}), 0.75);
}

TEST(Scores, APositionersErrorIsInPixels) {
  const ImageSet patches{.shape = {.height = 16, .width = 32},
                         .examples = {{.name = "", .target = {0.5, 0.5, 0.25}}}};
  const auto scores =
      ball::score(Role::positioner, patches, {0.5 + 3.0 / 32, 0.5 + 4.0 / 16, 1}, std::nullopt);
  EXPECT_EQ(scores->metrics(), (Json{{"centre_error", 5}, {"radius_error", 12}, {"error", 13}}));
  EXPECT_EQ(scores->quality(), -13);
}

TEST(Scores, AThresholdLiesBetweenTwoScoresAndGivesWhatItPromises) {
  const PrecisionRecall curve(
      {{1, true}, {0.75, true}, {0.5, false}, {0.25, true}, {0.125, false}, {0, false}}, 3);
  EXPECT_EQ(curve.for_recall(0.9).value_or(OperatingPoint{}).threshold, 0.1875);
  EXPECT_EQ(curve.for_precision(0.9).value_or(OperatingPoint{}).threshold, 0.625);
  for (const OperatingPoint& point : curve.points()) {
    EXPECT_EQ(curve.at(point.threshold).recall, point.recall);
    EXPECT_EQ(curve.at(point.threshold).precision, point.precision);
  }
}

TEST(Scores, AClassifierThatIgnoresARareClassGetsHalfOfTheQuality) {
  const ImageSet images = labelled_as({0, 0, 0, 1});
  const std::vector<float> probabilities{0.9, 0.1, 0.9, 0.1, 0.9, 0.1, 0.6, 0.4};
  const auto scores = classifier::score({"common", "rare"}, images, probabilities);
  EXPECT_EQ(scores->metrics()["accuracy"], 0.75);
  EXPECT_EQ(scores->quality(), 0.5);
  EXPECT_EQ(scores->review()["counts"], Json::parse("[[3, 0], [1, 0]]"));
}

TEST(Intervals, CopiesOfAPatchDoNotNarrowThem) {
  const auto recall_of = [](int copies) {
    std::vector<float> labels;
    std::vector<float> scores;
    for (int i = 0; i < 60 * copies; ++i) {
      labels.push_back(i < 30 * copies ? 1 : 0);
      scores.push_back(i < 20 * copies ? 1 : 0);
    }
    return intervals_of(*ball::score(Role::classifier, labelled_as(labels), scores, 0.5))
        .at("recall");
  };
  // 20 of 30 is 0.67, give or take 0.17.
  for (const int copies : {1, 5}) {
    EXPECT_NEAR(recall_of(copies).low, 0.5, 0.04);
    EXPECT_NEAR(recall_of(copies).high, 0.83, 0.04);
  }
}

TEST(Boxes, ASecondFindOfOneBoxIsFalseAndWeightsMoveOnlyTheQuality) {
  const frames::Box ball{0, 0.25, 0.25, 0.125, 0.125, 0.9F};
  const frames::Box robot{1, 0.75, 0.5, 0.25, 0.5};
  ImageSet one{.examples = {{.name = "frame", .target = {}}}};
  frames::append_box(one.examples[0].target, ball);
  frames::append_box(one.examples[0].target, robot);
  std::vector<float> outputs;
  frames::append_frame(outputs, {ball, ball});
  const auto scores = frames::score({{"ball", "robot"}, {3, 1}, {0.5, 0.5}}, one, outputs);
  EXPECT_EQ(
      scores->metrics(),
      (Json{{"ap50_ball", 1}, {"ap50_robot", 0}, {"map50", 0.5}, {"false_finds_per_frame", 1}}));
  EXPECT_EQ(scores->quality(), 0.75);
  const Json review = scores->review();
  std::vector<std::string> verdicts;
  for (const Json& box : review["frames"]["pictures"][0]["boxes"])
    verdicts.push_back(box["verdict"]);
  EXPECT_THAT(verdicts, testing::ElementsAre("found", "false", "missed"));
}

TEST(Boxes, FindsInACrowdOrOnADifficultBoxCountNeitherWay) {
  const frames::Box ball{0, 0.1F, 0.1F, 0.1F, 0.1F, 0.6F};
  const frames::Box large{0, 0.7F, 0.7F, 0.4F, 0.4F, 0.9F};
  const frames::Box inside{0, 0.6F, 0.6F, 0.1F, 0.1F, 0.8F};
  const auto metrics_with = [&](const frames::FrameLabels& labels) {
    const ImageSet one{.examples = {{.name = "frame", .target = labels.as_target()}}};
    std::vector<float> outputs;
    frames::append_frame(outputs, {large, inside, ball});
    return frames::score({{"ball"}, {1}, {0.5}}, one, outputs)->metrics();
  };
  EXPECT_EQ(metrics_with({.boxes = {ball}})["false_finds_per_frame"], 2);
  EXPECT_EQ(metrics_with({.boxes = {ball}, .difficult = {large}})["false_finds_per_frame"], 1);
  EXPECT_EQ(metrics_with({.boxes = {ball}, .crowds = {large}}),
            (Json{{"ap50_ball", 1}, {"map50", 1}, {"false_finds_per_frame", 0}}));
  EXPECT_EQ(metrics_with({}), (Json{{"map50", nullptr}, {"false_finds_per_frame", 3}}));
}

TEST(Intervals, SixHitsOfSixAreNoCertainty) {
  const frames::Box ball{0, 0.5, 0.5, 0.1F, 0.1F};
  ImageSet six;
  std::vector<float> outputs;
  for (int i = 0; i < 6; ++i) {
    six.examples.push_back({.name = "", .target = frames::FrameLabels{{ball}}.as_target()});
    frames::append_frame(outputs, {ball});
  }
  const auto scores = frames::score({{"ball"}, {1}, {}}, six, outputs);
  EXPECT_NEAR(intervals_of(*scores).at("ap50_ball").low, 0.61, 0.01);
  EXPECT_EQ(handfuls_in(*scores), "6 boxes of ball");
}

TEST(HeatMaps, AClassIsNotTaughtToBeAbsentWhereItIsUnknown) {
  frames::HeatMaps maps(4, 4, {1, 1});
  maps.set(0, {}, {{0, -9, -9, 2, 9}});
  std::vector<float> values(96, 1);
  const nn::FeatureMaps outputs{values.data(), {.height = 4, .width = 4, .channels = 6}, 1};
  maps.replace_with_gradient(outputs);
  EXPECT_EQ(outputs.plane(0, 4)[1], 0);
  EXPECT_GT(outputs.plane(0, 4)[2], 0);
  EXPECT_GT(outputs.plane(0, 5)[1], 0);
}

TEST(HeatMaps, TwoBoxesWithOneCentreEachLearnTheirOwnBoxAtTheirPeak) {
  frames::HeatMaps maps(9, 9, {1, 1});
  maps.set(0, {{0, 1.5F, 1.5F, 7.5F, 7.5F}, {1, 3.5F, 3.5F, 5.5F, 5.5F}});
  // Widths of four cells lie between the two boxes' own.
  std::vector<float> values(6UL * 81, std::log(4.0F));
  std::fill_n(values.begin(), 2 * 81, 0);  // Each box is centred on its cell.
  const nn::FeatureMaps outputs{values.data(), {.height = 9, .width = 9, .channels = 6}, 1};
  maps.replace_with_gradient(outputs);
  const auto width_gradient_at_peak = [&](int label) {
    const std::span scores = outputs.plane(0, frames::box_channels + label);
    return outputs.plane(0, 2)[std::ranges::min_element(scores) - scores.begin()];
  };
  EXPECT_LT(width_gradient_at_peak(0), 0);
  EXPECT_GT(width_gradient_at_peak(1), 0);
}

TEST(Boxes, OnlyPeaksThatNoSurerBoxCoversAreFound) {
  const std::vector<float> row{0.1,  0.5, 0.4, 0.4, 0.9,  // Reaches beyond the frame.
                               0.9,  0.5, 0.1, 0.1, 0.8,  // Beside a higher score.
                               0.5,  0.5, 0.1, 0.1, 0.1,  //
                               0.15, 0.5, 0.3, 0.4, 0.7,  // A peak, but the first box again.
                               0.5,  0.5, 0.1, 0.1, 0.1,  //
                               0.8,  0.5, 0.1, 0.1, 0.2};
  const std::vector<frames::Box> found = frames::find_boxes(row, 6, 1, 100);
  ASSERT_EQ(found.size(), 2);
  EXPECT_FLOAT_EQ(found[0].x, 0.15F);
  EXPECT_FLOAT_EQ(found[0].width, 0.3F);
  EXPECT_FLOAT_EQ(found[1].x, 0.8F);
}

TEST(BoxLoss, IsOneLessTheOverlapAndStillDrawsBoxesTogetherThatLieApart) {
  const frames::Box label{.x = 1, .y = 0, .width = 2, .height = 1};
  EXPECT_NEAR(frames::overlap_loss({1, 0, std::log(2.0F), 0}, label).loss, 0, 1e-6);
  EXPECT_NEAR(frames::overlap_loss({1, 0, 0, 0}, label).loss, 0.5, 1e-6);
  const frames::BoxLoss apart = frames::overlap_loss({5.5F, 0, 0, 0}, label);
  EXPECT_NEAR(apart.loss, 1.5, 1e-6);
  EXPECT_GT(apart.gradient[0], 0);
}

TEST(HeatMaps, TheGradientIsTheSlopeOfTheLoss) {
  frames::HeatMaps maps(5, 6, {2, 1});
  maps.set(0, {{0, 1.2F, 0.7F, 1.9F, 1.5F}, {1, 2, -1, 7, 5}, {1, -4, 4.5F, 0.5F, 9}});
  maps.set(1, {});
  const Shape shape{.height = 5, .width = 6, .channels = 6};
  std::vector<float> values(2 * shape.size());
  Random random(1);
  std::vector<float> start(values.size());
  std::ranges::generate(start, [&] { return random.uniform(-3, 3); });
  const auto loss_with = [&](std::size_t index, float step) {
    std::ranges::copy(start, values.begin());
    values[index] += step;
    return maps.replace_with_gradient({values.data(), shape, 2});
  };
  int steep = 0;
  for (std::size_t index = 0; index < values.size(); ++index) {
    // The loss has kinks where edges meet, so the slopes on both sides bound the gradient.
    const float before = (loss_with(index, 0) - loss_with(index, -0.01F)) / 0.01F;
    const float after = (loss_with(index, 0.01F) - loss_with(index, 0)) / 0.01F;
    loss_with(index, 0);
    EXPECT_NEAR(values[index], (before + after) / 2, std::abs(after - before) / 2 + 0.01) << index;
    steep += std::abs(after) > 0.05 ? 1 : 0;
  }
  EXPECT_GT(steep, 20);
}

}  // namespace
}  // namespace brood::images
