#include <gmock/gmock.h>

#include "nn/rounds/shared_weights.hpp"
#include "tests/errors.hpp"

namespace brood::nn {
namespace {

Checkpoint change_by(float weight, std::int64_t steps) {
  return {
      .parameters = {.weights = {weight}, .statistics = {weight}}, .moments = {1}, .steps = steps};
}

float weight_in(const SharedWeights& shared) {
  return shared.checkpoint().parameters.weights.at(0);
}

TEST(SharedWeights, OneReplicaTrainsAsIfThereWereNoRounds) {
  SharedWeights shared({.weights = {10}, .statistics = {0}});
  for (int round = 0; round < 3; ++round) shared.merge(std::array{change_by(2, 50)}, 1);
  EXPECT_EQ(weight_in(shared), 16);
  EXPECT_EQ(shared.checkpoint().steps, 150);
  EXPECT_LT(shared.average().weights[0], 16);
  shared.merge(std::array{change_by(1, 50)}, 0);
  EXPECT_EQ(shared.average().weights[0], 17);
}

TEST(SharedWeights, ChangesCountByTheirSteps) {
  SharedWeights shared({.weights = {0}, .statistics = {0}});
  shared.merge(std::array{change_by(4, 30), change_by(8, 10)}, 0);
  EXPECT_EQ(weight_in(shared), 5);
  EXPECT_EQ(shared.checkpoint().parameters.statistics[0], 5);
}

TEST(SharedWeights, ChangesThatAgreeAreNotLengthened) {
  SharedWeights shared({.weights = {0}, .statistics = {0}});
  for (int round = 0; round < 3; ++round) shared.merge(std::vector(4, change_by(1, 10)), 1);
  EXPECT_EQ(weight_in(shared), 3);
}

TEST(SharedWeights, TheMeanOfFourUnrelatedChangesGoesTwoAndAHalfTimesAsFarAlsoAfterAResume) {
  SharedWeights shared({.weights = {0}, .statistics = {0}});
  // Their mean is 1, and their mean square 4.
  const std::array changes{change_by(4, 10), change_by(0, 10), change_by(0, 10), change_by(0, 10)};
  float before = 0;
  for (int round = 0; round < 30; ++round) {
    before = weight_in(shared);
    shared.merge(changes, 1);
    shared = SharedWeights::unpack(shared.pack());
  }
  EXPECT_NEAR(weight_in(shared) - before, 2.5, 0.05);
}

TEST(Checkpoint, ACutOrDivergedOneIsRefused) {
  const std::string bytes = change_by(1, 1).pack();
  for (std::size_t size = 0; size < bytes.size(); ++size)
    EXPECT_THROW(Checkpoint::unpack(bytes.substr(0, size)), Error);
  EXPECT_ERROR(Checkpoint::unpack(change_by(NAN, 1).pack()), Error, "not all finite");
}

}  // namespace
}  // namespace brood::nn
