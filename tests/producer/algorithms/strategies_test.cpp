#include "producer/algorithms/strategy.hpp"
#include "tests/errors.hpp"

namespace brood::producer {
namespace {

/// An algorithm on a vector from -5 to 5, driven by hand.
struct Strategist {
  explicit Strategist(const std::string& name, int size = 4, const Json& given = Json::object())
      : kind(find_kind(algorithm_kinds(), name, "algorithm")),
        roles(command(),
              resolve(command().settings, {{"parameters",
                                            {{"x",
                                              {{"type", "vector"},
                                               {"size", size},
                                               {"min", -5},
                                               {"max", 5},
                                               {"start", 2}}}}}}),
              nullptr),
        settings(resolve(kind.settings, given)),
        algorithm(kind.make(settings, roles)) {}

  static const ProblemKind& command() { return find_kind(problem_kinds(), "command", "problem"); }
  static double sphere(const Candidate& candidate) {
    double sum = 0;
    for (const double x : candidate.genome.tree()["x"]) sum -= x * x;
    return sum;
  }

  std::vector<Candidate> ask(std::size_t most) {
    std::vector<Candidate> all;
    while (all.size() < most) {
      auto candidate = algorithm->ask(random);
      if (!candidate) break;
      all.push_back(*candidate);
    }
    return all;
  }
  void tell(const Candidate& candidate, std::optional<double> fitness) {
    algorithm->tell(candidate.ticket, candidate, fitness, random);
  }
  void restart() {
    const Json state = Json::parse(to_text(algorithm->save()));
    algorithm = kind.make(settings, roles);
    algorithm->restore(state, {});
  }

  /// Results come in any order, and some fail. Gives every fitness, in the order of telling.
  template <class Fitness>
  std::vector<double> run(int steps, const Fitness& fitness, double failures,
                          int restart_every = 0) {
    std::vector<double> told;
    std::vector<Candidate> out;
    for (int step = 1; step <= steps; ++step) {
      std::ranges::move(ask(5 - out.size()), std::back_inserter(out));
      random.shuffle(out);
      told.push_back(fitness(out.at(out.size() - 1)));
      tell(out.back(), random.chance(failures) ? std::nullopt : std::optional(told.back()));
      out.pop_back();
      if (restart_every > 0 && step % restart_every == 0) restart();
    }
    return told;
  }

  const AlgorithmKind& kind;
  Roles roles;
  Json settings;
  std::unique_ptr<Algorithm> algorithm;
  Random random{1};
};

class EachStrategy : public testing::TestWithParam<const char*> {};
INSTANTIATE_TEST_SUITE_P(Strategies, EachStrategy,
                         testing::Values("es", "steady_state_es", "vopaes", "cma_es"));

TEST_P(EachStrategy, ClosesInOnTheOptimumThroughFailures) {
  const auto told = Strategist(GetParam()).run(600, Strategist::sphere, 0.2);
  EXPECT_GT(std::ranges::max(told), -0.15);
  EXPECT_GT(std::reduce(told.end() - 100, told.end()) / 100, -3);  // It starts at -16.
}

TEST_P(EachStrategy, GoesOnExactlyFromItsSavedState) {
  EXPECT_EQ(Strategist(GetParam()).run(300, Strategist::sphere, 0.1),
            Strategist(GetParam()).run(300, Strategist::sphere, 0.1, 7));
}

TEST_P(EachStrategy, LeavesAStartAroundWhichEverythingFails) {
  Strategist search(GetParam(), 1);
  int successes = 0;
  for (int step = 0; step < 600; ++step) {
    const Candidate candidate = search.ask(1).at(0);
    const bool works = candidate.genome.tree()["x"][0] < -3;
    search.tell(candidate, works ? std::optional(1.0) : std::nullopt);
    successes += works ? 1 : 0;
  }
  EXPECT_GT(successes, 50);
}

TEST_P(EachStrategy, RefusesAProblemWithoutVectors) {
  const ProblemKind& bits = find_kind(problem_kinds(), "bitvector", "problem");
  const Strategist search(GetParam());
  EXPECT_ERROR(
      search.kind.make(search.settings, {bits, resolve(bits.settings, Json::object()), {}}), Misuse,
      "a vector of reals");
}

TEST(Strategies, OnlyTheGenerationalOnesWait) {
  EXPECT_EQ(Strategist("es").ask(100).size(), 12);
  EXPECT_EQ(Strategist("cma_es").ask(100).size(), 8);
  EXPECT_EQ(Strategist("vopaes").ask(100).size(), 100);
  EXPECT_EQ(Strategist("steady_state_es").ask(100).size(), 100);
}

TEST(Strategies, TheSteadyStateOneReplacesItsWorstEvenWithAWorseOne) {
  Strategist search("steady_state_es", 4, {{"members", 3}, {"elites", 1}});
  for (const double fitness : {5, 3, 4, 1}) search.tell(search.ask(1).at(0), fitness);
  std::vector<double> kept;
  for (const auto all = search.algorithm->populations(); const auto& member : all.at(0).members)
    kept.push_back(member.fitness);
  EXPECT_THAT(kept, testing::ElementsAre(5, 4, 1));
}

TEST(Strategies, VopaesAveragesOnlyElitesOfTheBestOnesVersionAndForgetsItsBest) {
  Strategist search("vopaes", 4, {{"members", 4}, {"elites", 3}});
  const auto first = search.ask(4);
  for (int i = 0; i < 4; ++i) search.tell(first[i], i + 1);
  const auto second = search.ask(4);
  EXPECT_THAT(second[0].parents, testing::ElementsAre(4, 3));
  search.tell(second[0], 3.5);
  EXPECT_THAT(search.ask(1).at(0).parents, testing::ElementsAre(4, 3));
  search.tell(second[3], 0);
  EXPECT_THAT(search.ask(1).at(0).parents, testing::ElementsAre(5));
}

TEST(Strategies, CmaEsLearnsANarrowSlantedValley) {
  const auto valley = [](const Candidate& candidate) {
    const std::vector<double> x = candidate.genome.tree()["x"];
    return -1e6 * std::pow(x[0] - x[1], 2) - std::pow(x[0] + x[1], 2);
  };
  EXPECT_GT(std::ranges::max(Strategist("cma_es", 2).run(900, valley, 0)), -1e-10);
}

TEST(Strategies, CmaEsRestartsWithTwiceTheMembersOnAPlateau) {
  Strategist search("cma_es");
  search.run(100, [](const Candidate&) { return 1.0; }, 0);
  EXPECT_EQ(search.algorithm->breadth(), 16);
}

TEST(Strategies, CmaEsMakesHeadwayWithADiagonalCovariance) {
  const auto told =
      Strategist("cma_es", 301, {{"first_sigma", 0.03}}).run(1000, Strategist::sphere, 0, 400);
  EXPECT_GT(told.back(), 0.8 * told.front());
}

TEST(CmaEs, WithOverlapGoesOnPastAStragglerAndStillConverges) {
  Strategist strategist("cma_es", 4, {{"members", 8}, {"overlap", true}});
  const std::vector<Candidate> out = strategist.ask(100);
  ASSERT_EQ(out.size(), 12);
  for (const Candidate& candidate : std::span(out).subspan(1)) strategist.tell(candidate, 1);
  EXPECT_TRUE(strategist.ask(1).empty());
  strategist.restart();
  strategist.tell(out[0], 2);
  EXPECT_EQ(strategist.algorithm->populations()[0].members.size(), 8);
  EXPECT_EQ(strategist.ask(100).size(), 8);

  Strategist converging("cma_es", 4, {{"overlap", true}});
  EXPECT_GT(std::ranges::max(converging.run(1500, Strategist::sphere, 0, 97)), -1e-6);
}

TEST(SteadyStateEs, ALuckyFitnessOfAnEarlierHeatGivesWay) {
  Strategist strategist("steady_state_es");
  for (const int heat : {1, 2}) {
    for (Candidate& candidate : strategist.ask(12)) {
      candidate.heat = heat;
      strategist.tell(candidate, -heat);
    }
  }
  EXPECT_EQ(strategist.algorithm->populations()[0].members.front().fitness, -2);
}

}  // namespace
}  // namespace brood::producer
