#include <set>

#include "producer/algorithms/algorithm.hpp"
#include "tasks/contract/families/graph.hpp"
#include "tasks/time_series/data/recordings.hpp"
#include "tasks/time_series/graphs/graph.hpp"
#include "tasks/time_series/time_series.hpp"
#include "tests/errors.hpp"

namespace brood::producer {
namespace {

using series::Graph;

struct Archipelago {
  explicit Archipelago(const Json& given, const std::vector<double>& fit = {})
      : roles(series::problem_kind(), resolve(series::problem_kind().settings, {{"max_parts", 25}}),
              {{"columns", series::Columns{.inputs = {{"a"}, {"b"}}, .outputs = {{"a"}}}},
               {"sparse_fit", fit}}),
        settings(resolve(examm_kind().settings, given)),
        algorithm(examm_kind().make(settings, roles)) {}

  /// What a worker does with it.
  Candidate bred(Candidate candidate) {
    if (BreedingPlan::is_one(candidate.genome.tree()))
      candidate.genome =
          dynamic_cast<GraphProblem&>(*roles.main().problem).breed(candidate.genome.tree(), random);
    return candidate;
  }
  Candidate ask() { return algorithm->ask(random).value_or(Candidate{}); }
  void tell(const Candidate& candidate, double fitness) {
    told.push_back(candidate.genome.tree());
    algorithm->tell(std::ssize(told), candidate, fitness, random);
  }

  Roles roles;
  Json settings;
  std::unique_ptr<Algorithm> algorithm;
  Random random{1};
  std::vector<Genome> told;
};

/// Each innovation number must name one part, and have been made by one individual.
void expect_no_collisions(const std::vector<Genome>& genomes,
                          const std::vector<std::set<IndividualId>>& parents) {
  std::map<series::Innovation, std::string> parts;
  std::vector<std::set<series::Innovation>> numbers;
  for (const Genome& genome : genomes) {
    std::set<series::Innovation>& own = numbers.emplace_back();
    const auto note = [&](series::Innovation id, const std::string& part) {
      EXPECT_TRUE(own.insert(id).second);
      const auto [entry, is_new] = parts.emplace(id, part);
      EXPECT_EQ(entry->second, part) << id;
      const bool inherited = std::ranges::any_of(
          parents[numbers.size() - 1],
          [&](IndividualId parent) { return numbers[parent - 1].contains(id); });
      EXPECT_TRUE(is_new || inherited || id % 1'000'000'000 == 0) << id;
    };
    const Graph graph = Graph::from(genome);
    for (const auto& node : graph.nodes)
      note(node.id, fmt::format("{} {}", kind_of(node.cell).name, node.depth));
    for (const auto& edge : graph.edges)
      note(edge.id, fmt::format("{} {} {}", edge.from, edge.to, edge.delay));
    EXPECT_LE(graph.parts(), 5 + 25);
  }
  EXPECT_GT(parts.size(), genomes.size() / 4);
}

TEST(Examm, InnovationNumbersNeverCollideThroughLostAndRepeatedTasksAndResumes) {
  for (const char* place : {"workers", "producer"}) {
    Archipelago study(
        {{"islands", 3}, {"members", 3}, {"repopulate_every", 40}, {"breed_on", place}});
    std::vector<Candidate> out;
    std::vector<std::set<IndividualId>> parents;
    // A study saves these together, and a crash loses all that came after.
    auto saved = std::tuple(study.algorithm->save(), out, study.told.size());
    while (study.told.size() < 500) {
      const double event = study.random.uniform();
      if (event < 0.45 || out.empty()) {
        out.push_back(study.ask());
      } else if (event < 0.5) {
        study.bred(study.random.pick(out));  // Its worker dies, and another will breed it again.
      } else if (event < 0.9) {
        std::swap(out.back(), out[study.random.below(out.size())]);
        parents.emplace_back(out.back().parents.begin(), out.back().parents.end());
        study.tell(study.bred(out.back()),
                   study.random.uniform() + 0.01 * static_cast<double>(parents.size()));
        out.pop_back();
      } else if (event < 0.98) {
        saved = {Json::parse(to_text(study.algorithm->save())), out, study.told.size()};
      } else {
        out = std::get<1>(saved);
        study.told.resize(std::get<2>(saved));
        parents.resize(study.told.size());
        study.algorithm = examm_kind().make(study.settings, study.roles);
        study.algorithm->restore(
            std::get<0>(saved), {.genome = [&](IndividualId id) { return study.told.at(id - 1); }});
        ASSERT_EQ(study.algorithm->save(), std::get<0>(saved));
      }
    }
    expect_no_collisions(study.told, parents);
  }
}

TEST(Examm, IslandsTakeTurnsAndMostChildrenAreMutants) {
  Archipelago study({{"islands", 4}, {"members", 2}, {"repopulate_every", 0}});
  for (int i = 0; i < 8; ++i) study.tell(study.bred(study.ask()), i);
  std::map<Origin, int> origins;
  for (int i = 0; i < 2000; ++i) {
    const Candidate child = study.ask();
    ++origins[child.origin];
    ASSERT_EQ(child.population, i % 4 + 1);
    ASSERT_TRUE(BreedingPlan::is_one(child.genome.tree()));
    ASSERT_TRUE(std::ranges::is_sorted(child.parents, std::greater()));  // The fitter first.
  }
  EXPECT_NEAR(origins[Origin::clone], 1400, 80);
  EXPECT_NEAR(origins[Origin::within_island], 400, 60);
  EXPECT_NEAR(origins[Origin::across_islands], 200, 50);
}

TEST(Examm, TheFirstIslandStartsFromTheLinearFit) {
  Archipelago study({{"islands", 2}, {"members", 2}}, {0.5, 0, 0, -0.25});
  const Candidate first = study.bred(study.ask());
  EXPECT_EQ(Graph::from(first.genome.tree()).weights(), (std::vector{0.0F, 0.5F, 0.0F, -0.25F}));
  EXPECT_THAT(first.parents, testing::IsEmpty());
  EXPECT_EQ(study.ask().origin, Origin::random);
  EXPECT_EQ(study.ask().origin, Origin::fitted);
  EXPECT_EQ(Archipelago({{"fitted_island", false}}, {0.5, 0}).ask().origin, Origin::random);
}

TEST(Examm, TheFittedIslandIsNeverEmptiedAndNoParentOfOthers) {
  for (const double lead : {-100, 100}) {
    Archipelago study({{"islands", 3}, {"members", 2}, {"repopulate_every", 9}}, {0.5, 0});
    std::set<IndividualId> of_fit;
    for (IndividualId id = 1; id <= 300; ++id) {
      const Candidate child = study.bred(study.ask());
      const bool is_of_fit = child.population == 1;
      if (is_of_fit) of_fit.insert(id);
      ASSERT_FALSE(is_of_fit && child.origin == Origin::repopulation);
      for (const IndividualId parent : child.parents)
        ASSERT_TRUE(is_of_fit || !of_fit.contains(parent));
      study.tell(child, study.random.uniform() + (is_of_fit ? lead : 0));
    }
  }
}

TEST(Examm, TheWorstIslandIsRefilledWithMutantsOfTheBestGraph) {
  Archipelago study({{"islands", 2}, {"members", 2}, {"repopulate_every", 4}});
  std::vector<Candidate> out;
  out.reserve(6);
  while (out.size() < 6) out.push_back(study.bred(study.ask()));
  for (int i = 0; const double fitness : {1, 9, 2, 3, 5}) study.tell(out[i++], fitness);
  EXPECT_TRUE(study.algorithm->populations()[0].members.empty());
  const Candidate refill = study.ask();
  EXPECT_EQ(refill.origin, Origin::repopulation);
  EXPECT_THAT(refill.parents, testing::ElementsAre(2));
}

}  // namespace
}  // namespace brood::producer
