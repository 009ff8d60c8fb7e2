#include "tasks/images/training/sampler.hpp"

#include <gmock/gmock.h>

#include <set>

namespace brood::images {
namespace {

TEST(BalancedSampler, RepeatsARareClassAndStillBringsEveryExampleRound) {
  Random random(1);
  const std::vector classes{2, 0, 0, 0, 0, 0, 0, 0};
  EXPECT_THAT(BalancedSampler(classes, 8, 0).next_epoch(random),
              testing::UnorderedElementsAre(0, 1, 2, 3, 4, 5, 6, 7));
  BalancedSampler sampler(classes, 8, 1);
  std::set<std::size_t> seen;
  for (int epoch = 0; epoch < 2; ++epoch) {
    const std::vector<std::size_t> drawn = sampler.next_epoch(random);
    EXPECT_EQ(std::ranges::count(drawn, 0), 4);
    seen.insert(drawn.begin(), drawn.end());
  }
  EXPECT_EQ(seen.size(), 8);
}

TEST(BalancedSampler, HardExamplesComeMoreOftenAndTheClassesKeepTheirShares) {
  std::vector<int> classes(100);
  std::fill_n(classes.begin(), 20, 1);
  BalancedSampler sampler(classes, 100, 0, 0.5);
  for (std::size_t example = 0; example < 100; ++example)
    sampler.note(example, example == 50 ? 79 : 1);
  Random random(1);
  const std::vector<std::size_t> epoch = sampler.next_epoch(random);
  EXPECT_EQ(epoch.size(), 100);
  EXPECT_NEAR(std::ranges::count(epoch, 50), 20.5, 1.5);
  EXPECT_EQ(std::ranges::count_if(epoch, [](std::size_t example) { return example < 20; }), 20);
}

}  // namespace
}  // namespace brood::images
