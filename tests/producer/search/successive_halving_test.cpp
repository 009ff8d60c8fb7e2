#include "producer/search/successive_halving.hpp"

#include <gmock/gmock.h>

#include <set>

namespace brood::producer {
namespace {

/// A genome is its talent and its epochs, each of which takes a second.
class Trainable : public TrainedProblem {
 public:
  Genome random(Random& random) const override { return {random.uniform(), 1}; }
  Genome mutate(Genome genome, int, Random&) const override { return genome; }
  Genome cross(const Genome& first, const Genome&, Random&) const override { return first; }
  std::optional<Genome> prolong(const Genome& genome, double factor) const override {
    return std::make_optional(Genome{genome[0], factor * genome[1].get<double>()});
  }
  Json layers(const Genome&) const override { return nullptr; }
  TradeoffNames tradeoff_names() const override { return {}; }
  std::string legend(const nn::Model&) const override { return ""; }
  std::unique_ptr<Reporter> reporter(const DataFiles&) const override { return nullptr; }
  std::unique_ptr<Reviewer> reviewer(const DataFiles&) const override { return nullptr; }
};

Outcome outcome_of(const Candidate& candidate) {
  const double epochs = candidate.genome.tree()[1];
  return {.fitness = candidate.genome.tree()[0].get<double>() + 0.1 * std::log(epochs),
          .seconds = epochs};
}

/// On one slot.
std::vector<Candidate> search_for(SuccessiveHalving& halving, double seconds, std::uint64_t seed) {
  Random random(seed);
  std::vector<Candidate> all;
  double left = seconds;
  while (left > 0) {
    all.push_back(
        halving.promote({.seconds = left, .share_of_time = left / seconds})
            .value_or(Candidate{.genome = Trainable().random(random), .origin = Origin::random}));
    halving.tell(std::ssize(all), all.back(), outcome_of(all.back()));
    left -= outcome_of(all.back()).seconds;
  }
  return all;
}

TEST(SuccessiveHalving, TheMostTalentedGetTheLongestTrainingsInsideTheBudget) {
  const Trainable problem;
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    SuccessiveHalving halving(problem);
    const std::vector<Candidate> all = search_for(halving, 1000, seed);
    std::set<IndividualId> promoted;
    for (const Candidate& one : all) {
      if (one.parents.empty()) continue;
      ASSERT_TRUE(promoted.insert(one.parents[0]).second);
      ASSERT_EQ(one.genome.tree()[0], all.at(one.parents[0] - 1).genome.tree()[0]);
    }
    EXPECT_LT(promoted.size(), all.size() / 3);
    EXPECT_EQ(all.back().origin, Origin::random);
    const Candidate best =
        std::ranges::max(all, {}, [](const auto& one) { return outcome_of(one).fitness; });
    EXPECT_GT(best.genome.tree()[1], 200);
    EXPECT_GT(best.genome.tree()[0], 0.95);
  }
}

TEST(SuccessiveHalving, LongerTrainingsStopOnceTheyHaveProvedToGainNothing) {
  const Trainable problem;
  SuccessiveHalving halving(problem);
  Random random(1);
  int longer = 0;
  for (IndividualId id = 1; id < 500; ++id) {
    const auto left = static_cast<double>(500 - id);
    const auto promoted = halving.promote({.seconds = left, .share_of_time = left / 500});
    const Candidate candidate =
        promoted.value_or(Candidate{.genome = problem.random(random), .origin = Origin::random});
    longer += promoted ? 1 : 0;
    halving.tell(id, candidate,
                 {.fitness = candidate.genome.tree()[0].get<double>(), .seconds = 1});
  }
  EXPECT_EQ(longer, 6);
}

TEST(SuccessiveHalving, HalfOfManySlotsGetFinalTrainingsThatEndInTime) {
  const Trainable problem;
  SuccessiveHalving halving(problem);
  Random random(1);
  for (IndividualId id = 1; id <= 300; ++id) {
    const Candidate candidate{.genome = problem.random(random), .origin = Origin::random};
    halving.tell(id, candidate, outcome_of(candidate));
  }
  int finals = 0;
  while (const auto candidate =
             halving.promote({.seconds = 100, .share_of_time = 0.4, .slots = 60})) {
    EXPECT_LT(candidate->genome.tree()[1], 100);
    finals += candidate->genome.tree()[1] > 70 ? 1 : 0;
  }
  EXPECT_EQ(finals, 30);
}

TEST(SuccessiveHalving, AResumedOneGoesOnAsTheFirstWould) {
  const Trainable problem;
  SuccessiveHalving whole(problem);
  SuccessiveHalving resumed(problem);
  for (IndividualId id = 0; const Candidate& one : search_for(whole, 300, 1))
    resumed.tell(++id, one, outcome_of(one));
  for (int step = 0; step < 5; ++step) {
    const auto expected = whole.promote({.evaluations = 1}).value_or(Candidate{});
    ASSERT_EQ(expected.parents.size(), 1);
    EXPECT_EQ(resumed.promote({.evaluations = 1}).value_or(Candidate{}).parents, expected.parents);
  }
}

}  // namespace
}  // namespace brood::producer
