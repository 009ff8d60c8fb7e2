#include "tasks/images/frame_detector/band.hpp"

#include <gtest/gtest.h>

#include "common/random.hpp"
#include "tasks/images/frame_detector/boxes.hpp"
#include "tasks/images/frame_detector/first_genomes.hpp"
#include "tasks/images/frame_detector/genes.hpp"

namespace brood::frames {
namespace {

/// Each frame has ten robots and a ball between `top` and `bottom`. In the first `lobs` frames, the
/// ball flies at the top of the frame.
images::FrameBand band_of(int frames, double top, double bottom, int lobs = 0) {
  datasets::ImageSet set{.shape = {1, 1, 1}, .classes = {"ball", "robot"}};
  Random random(1);
  for (int frame = 0; frame < frames; ++frame) {
    FrameLabels labels;
    for (int box = 0; box < 11; ++box) {
      const double y = box == 0 && frame < lobs ? 0.03 : random.uniform(top + 0.03, bottom - 0.03);
      labels.boxes.push_back({std::min(box, 1), 0.5, static_cast<float>(y), 0.06F, 0.06F});
    }
    set.add(std::to_string(frame), labels.as_target(),
            {.height = 1, .width = 1, .channels = 1, .pixels = {0}});
  }
  return band_of_boxes(set, {});
}

TEST(Band, LeavesOutEmptyRowsOnEitherSideAndCutsNoBox) {
  for (const auto& [top, bottom] : {std::pair{0.4, 1.0}, {0.0, 0.55}, {0.25, 0.75}}) {
    const images::FrameBand band = band_of(300, top, bottom);
    EXPECT_LE(band.top, top);
    EXPECT_GE(band.bottom, bottom);
    EXPECT_LT(band.bottom - band.top, bottom - top + 0.13);
  }
}

TEST(Band, IsTheWholeFrameIfLittleIsSavedOrFewFramesShowIt) {
  EXPECT_TRUE(band_of(300, 0, 1).is_whole());
  EXPECT_TRUE(band_of(300, 0.15, 1).is_whole());
  EXPECT_TRUE(band_of(100, 0.4, 1).is_whole());
}

TEST(Band, ToleratesAFewBoxesButKeepsTheRowsThatOneClassNeeds) {
  EXPECT_GT(band_of(300, 0.4, 1, 3).top, 0.3);
  EXPECT_TRUE(band_of(300, 0.4, 1, 15).is_whole());
}

TEST(Band, EveryMutantReadsAllRowsOfItsBandWithinTheLimit) {
  for (const std::optional<Shape> input : {std::optional<Shape>(), {Shape{120, 168, 1}}}) {
    const Conditions conditions{.frame = {400, 304, 3},
                                .max_macs = 5'000'000,
                                .traits = {.small_size = 0.02, .band = {0.3, 0.9}},
                                .input = input};
    const images::Outputs outputs{.count = 6, .decoding = images::Decoding::boxes};
    const images::Breeder breeder(breeding_for(conditions, outputs));
    Random random(1);
    images::ImageGenome genome = breeder.random(random);
    for (int round = 0; round < 60; ++round) {
      genome = images::ImageGenome::from(breeder.mutate(genome, 2, random).to_json());
      const nn::Network network = genome.decoding_network(conditions.frame, outputs);
      const auto [top, height] = network.band();
      const int rows = network.input().height;
      EXPECT_LE(top, 0.3 * rows);
      EXPECT_GT(top + images::max_frame_stride, 0.3 * rows);
      EXPECT_GE(top + height, 0.9 * rows);
      EXPECT_EQ(network.output().height * genome.output_stride(), rows);
      EXPECT_LE(network.macs(), conditions.max_macs);
    }
  }
}

}  // namespace
}  // namespace brood::frames
