#include "producer/search/narrowing.hpp"

#include <gtest/gtest.h>

namespace brood::producer {
namespace {

class NarrowingTest : public testing::Test {
 protected:
  NarrowingTest() {
    const ProblemKind& kind = find_kind(problem_kinds(), "frame_detector", "problem");
    owner = kind.make(resolve(kind.settings, Json::object()),
                      {{"shape", {120, 160, 3}}, {"classes", {"ball"}}});
  }

  const ConvolutionalProblem& problem() const { return *owner->as<ConvolutionalProblem>(); }
  /// Its first training of 1000 samples took 6 seconds.
  Contender contender(IndividualId id, double fitness, Origin origin = Origin::hand_made) const {
    return {.candidate = {.genome = problem().first_genomes().front(), .origin = origin},
            .point = {.id = id, .samples = 1000, .fitness = fitness, .quality = fitness},
            .model = "its weights",
            .own_samples = 1000,
            .seconds = 6};
  }
  double widest(const Remaining& remaining, std::int64_t samples = 1000) const {
    return Narrowing::plan(problem(), contender(1, 0.5), samples, remaining)
        .value_or(Narrowing())
        .widest;
  }

  std::unique_ptr<Problem> owner;
};

TEST_F(NarrowingTest, ALeaderBeginsTheWiderTheMoreTrainingItCanExpect) {
  EXPECT_EQ(widest({.seconds = 25, .slots = 2}), 1);
  EXPECT_NEAR(widest({.seconds = 150, .slots = 2}), 4, 0.2);
  EXPECT_EQ(widest({.seconds = 150, .slots = 30}), 8);
  EXPECT_GT(widest({.is_endless = true}), 2);
  EXPECT_EQ(widest({.evaluations = 10}), 1);
  EXPECT_EQ(widest({.seconds = 150, .slots = 2}, 40'000), 1);  // It has had most of its training.
}

TEST_F(NarrowingTest, TheWidthsOnlyFallAndEndAsTheGenomesOwn) {
  const Narrowing narrowing{.widest = 4, .seconds = 100};
  double before = 4;
  for (int left = 100; left >= 0; --left) {
    const Remaining remaining{.seconds = 1.0 * left};
    const double widening = narrowing.widening_at(narrowing.progress(0, remaining));
    EXPECT_LE(widening, before);
    EXPECT_GT(widening, 0.7 * before);
    EXPECT_TRUE(left <= 60 || widening == 4) << left;
    EXPECT_TRUE(left >= 40 || widening == 1) << left;
    EXPECT_FALSE(narrowing.is_over(0, remaining));
    before = widening;
  }
  EXPECT_EQ(before, 1);
  EXPECT_TRUE(narrowing.is_over(0, {.seconds = 500}));
}

TEST_F(NarrowingTest, ABredFinalistStartsAfreshBesideTheBestHandMadeGenome) {
  Contenders contenders;
  contenders.add(contender(1, 0.3));
  for (int id = 2; id < 10; ++id) contenders.add(contender(id, 0.4 + 0.01 * id, Origin::clone));
  const auto ask = [&] { return contenders.ask_finalist(problem(), {.seconds = 600, .slots = 2}); };
  const Candidate bred = ask().value_or(Candidate());
  const Candidate given = ask().value_or(Candidate());
  EXPECT_FALSE(ask());
  EXPECT_EQ(bred.parents, std::vector<IndividualId>{9});
  EXPECT_EQ(given.parents, std::vector<IndividualId>{1});
  EXPECT_FALSE(bred.start);
  EXPECT_EQ(given.start, "its weights");
  EXPECT_EQ(bred.genome.tree()["training_epochs"], 64);
  EXPECT_EQ(given.genome.tree()["training_epochs"], 48);
}

TEST_F(NarrowingTest, ABredFinalistLeadsOnlyIfItWinsByMoreThanTheNoise) {
  Contenders contenders;
  Contender given = contender(1, 0.67, Origin::confirming);
  given.candidate.start = "its first weights";
  contenders.add(contender(2, 0.68, Origin::confirming));
  contenders.add(given);
  EXPECT_EQ(contenders.fittest(true)->point.id, 1);
  contenders.add(contender(3, 0.70, Origin::confirming));
  EXPECT_EQ(contenders.fittest(true)->point.id, 3);
}

}  // namespace
}  // namespace brood::producer
