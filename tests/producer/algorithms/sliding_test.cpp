#include <set>

#include "producer/algorithms/algorithm.hpp"
#include "tests/errors.hpp"

namespace brood::producer {
namespace {

/// An algorithm on 40 bits, with several candidates out at once that come back in any order.
struct BitSearch {
  explicit BitSearch(const Json& settings, const AlgorithmKind& kind = sliding_kind())
      : algorithm(kind.make(resolve(kind.settings, settings), roles)) {}

  void run(int evaluations, double failing = 0) {
    for (; evaluations > 0; --evaluations) {
      while (out.size() < 4) {
        asked.push_back(algorithm->ask(random).value_or(Candidate{}));
        out.push_back(std::ssize(asked));
      }
      random.shuffle(out);
      const IndividualId id = out.back();
      out.pop_back();
      const auto fitness = static_cast<double>(
          std::count(asked[id - 1].genome.tree().begin(), asked[id - 1].genome.tree().end(), true));
      if (random.chance(failing)) failed.insert(id);
      if (!failed.contains(id)) best = std::max(best, fitness);
      algorithm->tell(id, asked[id - 1],
                      failed.contains(id) ? std::nullopt : std::optional(fitness), random);
    }
  }

  Roles roles{find_kind(problem_kinds(), "bitvector", "problem"), {{"bits", 40}}, nullptr};
  std::unique_ptr<Algorithm> algorithm;
  Random random{3};
  std::vector<Candidate> asked;
  std::vector<IndividualId> out;
  std::set<IndividualId> failed;
  double best = 0;
};

TEST(Sliding, SolvesWhatRandomSearchDoesNot) {
  BitSearch sliding(Json::object());
  BitSearch baseline(Json::object(), random_search_kind());
  sliding.run(8000);
  baseline.run(8000);
  EXPECT_EQ(sliding.best, 40);
  EXPECT_LT(baseline.best, 36);
}

TEST(Sliding, KeepsItsWindowAndItsBestAndNoFailure) {
  BitSearch search({{"min_members", 5}, {"max_members", 9}});
  search.run(20, 0.2);
  std::set<std::size_t> sizes;
  for (int step = 0; step < 500; ++step) {
    search.run(1, 0.2);
    const auto members = search.algorithm->populations().at(0).members;
    sizes.insert(members.size());
    ASSERT_EQ(members.front().fitness, search.best);
    for (const auto& member : members) ASSERT_FALSE(search.failed.contains(member.id));
  }
  EXPECT_EQ(sizes, (std::set<std::size_t>{5, 6, 7, 8, 9}));
}

TEST(Sliding, MakesChildrenInAllFourWaysAndNamesTheirParents) {
  BitSearch search({{"populations", 3}, {"migration_weight", 0.2}});
  search.run(600);
  std::map<Origin, std::set<std::size_t>> parent_counts;
  for (const Candidate& child : search.asked) {
    parent_counts[child.origin].insert(std::set(child.parents.begin(), child.parents.end()).size());
    for (const IndividualId parent : child.parents) {
      EXPECT_EQ(search.asked.at(parent - 1).population != child.population,
                child.origin == Origin::migration);
    }
  }
  EXPECT_EQ(parent_counts, (decltype(parent_counts){{Origin::random, {0}},
                                                    {Origin::clone, {1}},
                                                    {Origin::crossover, {2}},
                                                    {Origin::migration, {1}}}));
}

TEST(Sliding, GoesOnExactlyFromASavedState) {
  BitSearch whole({{"populations", 2}});
  BitSearch broken({{"populations", 2}});
  whole.run(400);
  broken.run(201);
  const Json state = Json::parse(broken.algorithm->save().dump());
  broken.algorithm =
      sliding_kind().make(resolve(sliding_kind().settings, Json::object()), broken.roles);
  broken.algorithm->restore(
      state, {.genome = [&](IndividualId id) { return broken.asked.at(id - 1).genome.tree(); }});
  broken.run(199);
  EXPECT_EQ(broken.algorithm->save(), whole.algorithm->save());
}

TEST(Sliding, AWrongSettingChangesNothing) {
  BitSearch search(Json::object());
  const Json before = search.algorithm->save();
  EXPECT_ERROR(
      dynamic_cast<SteerableAlgorithm&>(*search.algorithm).set_population(1, {{"min_members", 26}}),
      SettingError, "min_members must not be above");
  EXPECT_ERROR(dynamic_cast<SteerableAlgorithm&>(*search.algorithm)
                   .set_population(std::nullopt, {{"size", 3}}),
               SettingError, "size is no setting");
  EXPECT_EQ(search.algorithm->save(), before);
}

}  // namespace
}  // namespace brood::producer
