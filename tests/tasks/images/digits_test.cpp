#include "tasks/images/digits/digits.hpp"

#include "nn/training/ranks/layout.hpp"
#include "tasks/images/digits/perceptron.hpp"
#include "tests/errors.hpp"

namespace brood::digits {
namespace {

using nn::ranks::Layout;
using nn::ranks::Neurons;

TEST(Layout, GroupsCoverALayerOnceAndRanksDifferByAtMostOneGroup) {
  Random random(1);
  for (int round = 0; round < 500; ++round) {
    const int ranks = random.between(1, 9);
    const int grain = random.between(0, 20);
    const Layout layout(random.between(1, 100), grain, ranks);
    std::int64_t next = 0;
    std::vector<std::size_t> counts;
    for (int rank = 0; rank < ranks; ++rank) {
      const Neurons share = layout.share_of(rank);
      counts.push_back(layout.groups_of(rank).size());
      ASSERT_EQ(share.first, next);
      for (const Neurons group : layout.groups_of(rank)) {
        ASSERT_EQ(group.first, std::exchange(next, next + group.count));
        ASSERT_TRUE(grain == 0 || group.count == grain || next == layout.width());
      }
      ASSERT_EQ(share.first + share.count, next);
    }
    EXPECT_EQ(next, layout.width());
    EXPECT_LE(std::ranges::max(counts) - std::ranges::min(counts), 1);
  }
}

TEST(Perceptrons, StayWithinTheLimitsHoweverTheyAreBred) {
  const ProblemKind kind = problem_kind();
  const Json summary{{"shape", {8, 8, 1}}, {"classes", {"a", "b", "c"}}};
  const auto problem = kind.make(resolve(kind.settings, {{"max_macs", 3000}}), summary);
  Random random(2);
  Genome genome = problem->random(random);
  for (int round = 0; round < 500; ++round) {
    genome = problem->mutate(problem->cross(genome, problem->random(random), random), 3, random);
    const Perceptron network = Perceptron::from(genome);
    ASSERT_LE(macs_of(network.widths({8, 8, 1}, 3)), 3000);
    ASSERT_THAT(network.hidden.size(), testing::AnyOf(1, 2, 3));
  }
  EXPECT_ERROR(kind.make(resolve(kind.settings, {{"max_macs", 9}}), summary), Misuse,
               "at least 69");
  EXPECT_ERROR(Perceptron::from({{"hidden", {5}}, {"rate", 1}}), Misuse, "learning_rate");
}

}  // namespace
}  // namespace brood::digits
