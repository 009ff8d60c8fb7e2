#include "producer/algorithms/coevolution.hpp"
#include "producer/algorithms/algorithm.hpp"
#include "tasks/contract/coevolution/pedigree.hpp"
#include "tests/errors.hpp"
#include "tests/fuzz.hpp"
#include "tests/tasks/control/controllers.hpp"

namespace brood::producer {
namespace {

using control::Team;
using TeamFitness = std::function<std::optional<double>(const Team&)>;

/// An algorithm with small pools, driven a generation at a time.
struct Coevolver {
  Coevolver(const std::string& name, const Json& problem, const Json& given = Json::object())
      : task(name == "multi_agent_esp" ? "prey_capture" : "double_pole", problem),
        kind(find_kind(algorithm_kinds(), name, "algorithm")),
        settings(resolve(kind.settings, small(given))),
        algorithm(kind.make(settings, task.roles)) {}

  static Json small(Json settings) {
    settings.emplace("neurons", 10);
    settings.emplace("trials", 3);
    return settings;
  }

  /// Results come in any order. It gives the teams in that of asking.
  std::vector<Team> generation(const TeamFitness& fitness, bool restarts = false) {
    std::vector<Candidate> out;
    while (auto candidate = algorithm->ask(random)) out.push_back(*candidate);
    std::vector<Team> teams;
    teams.reserve(out.size());
    for (const Candidate& candidate : out)
      teams.push_back(Team::from(genome_of(candidate), task.problem.wiring()));
    const std::int64_t first_ticket = out.at(0).ticket;
    if (out[0].origin == Origin::assembled && random.chance(0.5))
      expect_follower_to_have(teams, first_ticket);
    random.shuffle(out);
    for (const Candidate& candidate : out) {
      algorithm->tell(++last_id, candidate, fitness(teams[candidate.ticket - first_ticket]),
                      random);
      blobs.try_emplace(pedigree().start().pools, pedigree().blob());
      if (!restarts || last_id % 7 != 0) continue;
      const Json state = Json::parse(to_text(algorithm->save()));
      algorithm = kind.make(settings, task.roles);
      algorithm->restore(state, {.blob = read_blob});
    }
    return teams;
  }

  /// As a worker does, which misses some generations.
  void expect_follower_to_have(const std::vector<Team>& teams, std::int64_t ticket) {
    const Json text = Json::parse(pedigree().text());
    const control::Pedigree& own = control::Pedigree::follow(follower, text, ticket, read_blob);
    for (const Team& team : teams) ASSERT_EQ(own.team(ticket++).weights, team.weights);
  }

  std::map<std::string, std::string> blobs;
  control::ReadBlob read_blob = [this](const std::string& hash) { return blobs.at(hash); };
  std::optional<control::Pedigree> follower;
  Controllers task;
  const control::Pedigree& pedigree() const {
    return *dynamic_cast<Coevolution&>(*algorithm).pedigree();
  }
  Genome genome_of(const Candidate& candidate) const {
    if (candidate.origin != Origin::assembled) return candidate.genome.tree();
    return pedigree().team(candidate.ticket).to_genome();
  }

  const AlgorithmKind& kind;
  Json settings;
  std::unique_ptr<Algorithm> algorithm;
  Random random{1};
  IndividualId last_id = 0;
};

double weight_sum(const Team& team) {
  return std::reduce(team.weights.begin(), team.weights.end());
}

class EachCoevolution : public testing::TestWithParam<const char*> {};
INSTANTIATE_TEST_SUITE_P(Coevolution, EachCoevolution,
                         testing::Values("sane", "esp", "multi_agent_esp"));

TEST_P(EachCoevolution, GivesEveryNeuronItsTrialsAndCreditsTheirMean) {
  Coevolver search(GetParam(), Json::object(), {{"credit", "mean"}});
  std::map<float, std::vector<double>> trials;  // By a neuron's first weight.
  for (const Team& team : search.generation(weight_sum)) {
    for (std::size_t i = 0; i < team.weights.size(); i += 8)
      trials[team.weights[i]].push_back(weight_sum(team));
  }
  std::vector<double> means;
  for (const auto& [neuron, all] : trials) {
    ASSERT_EQ(all.size(), 3);
    means.push_back(std::reduce(all.begin(), all.end()) / 3);
  }
  std::vector<double> credited;
  for (const Population& pool : search.algorithm->populations()) {
    for (const auto& member : pool.members) credited.push_back(member.fitness);
  }
  std::ranges::sort(means);
  std::ranges::sort(credited);
  EXPECT_THAT(credited, testing::Pointwise(testing::DoubleNear(1e-9), means));
}

TEST_P(EachCoevolution, ImprovesThoughTrialsAndWholeGenerationsFail) {
  Coevolver search(GetParam(), Json::object());
  search.generation([](const Team&) { return std::nullopt; });
  const TeamFitness flaky = [&](const Team& team) {
    return search.random.chance(0.3) ? std::nullopt : std::optional(weight_sum(team));
  };
  for (int i = 0; i < 30; ++i) search.generation(flaky);
  EXPECT_GT(weight_sum(search.generation(flaky).at(0)), 70);  // At first it is about 0.
}

TEST_P(EachCoevolution, GoesOnExactlyFromItsSavedState) {
  const Json hasty = GetParam() == std::string("sane") ? Json::object() : Json{{"patience", 1}};
  Coevolver whole(GetParam(), {{"network", "recurrent"}, {"hidden", 6}}, hasty);
  Coevolver broken(GetParam(), {{"network", "recurrent"}, {"hidden", 6}}, hasty);
  const auto coarse = [](const Team& team) { return std::min(0.0, weight_sum(team)); };
  for (int i = 0; i < 12; ++i)
    ASSERT_EQ(whole.generation(coarse).at(0).weights,
              broken.generation(coarse, true).at(0).weights);
}

TEST_P(EachCoevolution, ALongPedigreeStartsAnewFromABlob) {
  const Json large{{"neurons", 100}, {"trials", 10}};
  Coevolver whole(GetParam(), {{"hidden", 2}}, large);
  std::size_t longest = 0;
  for (int i = 0; i < 15; ++i) {
    whole.generation(weight_sum);
    longest = std::max(longest, whole.pedigree().text().size());
  }
  EXPECT_GT(whole.blobs.size(), 2);
  EXPECT_LT(longest, 40'000);
}

TEST(Pedigree, BreedsAsStoredStudiesNeed) {
  for (const bool blends : {false, true}) {
    control::Pedigree pedigree({.neurons = 8,
                                .trials = 2,
                                .ranks_by_best = blends,
                                .blends = blends,
                                .hidden = {2},
                                .neuron_sizes = {2, 2},
                                .seed = 1,
                                .models = {{}, {1, 2}}});
    std::vector<double> fitness(16);
    for (int generation = 0; generation < 5; ++generation) {
      for (int trial = 0; trial < 16; ++trial)
        fitness[trial] = weight_sum(pedigree.team(16 * generation + trial));
      fitness[3] = NAN;
      pedigree.breed(fitness);
    }
    EXPECT_NEAR(weight_sum(pedigree.team(80)), blends ? 20.2728 : 16.82966, 1e-4);
  }
}

TEST(Pedigree, ADamagedOneIsRefusedOrGivesATeam) {
  Coevolver search("esp", {{"hidden", 2}}, {{"neurons", 4}, {"trials", 1}});
  for (int i = 0; i < 2; ++i) search.generation(weight_sum);
  const FuzzCounts counts = fuzz(search.pedigree().text(), 1500, [](const std::string& text) {
    std::optional<control::Pedigree> known;
    try {
      EXPECT_FALSE(control::Pedigree::follow(known, parse_json(text, "it"), 9, nullptr)
                       .team(9)
                       .weights.empty());
    } catch (const std::exception& error) {
      throw Misuse("{}", error.what());
    }
  });
  EXPECT_GT(counts.accepted, 10);
}

TEST(Esp, AfterTwoFruitlessBurstsItDropsANeedlessNeuronOrElseAddsOne) {
  for (const char* network : {"feed_forward", "recurrent"}) {
    Coevolver search("esp", {{"network", network}, {"hidden", 4}}, {{"patience", 2}});
    const auto needs_three = [](const Team& team) { return std::min(team.hidden[0], 3); };
    std::vector<int> sizes(17);
    for (int& size : sizes) size = search.generation(needs_three).at(0).hidden[0];
    // One generation of progress, three times two without, and one of lesions.
    EXPECT_THAT(sizes, testing::ElementsAre(4, 4, 4, 4, 4, 4, 4, 3, 3, 3, 3, 3, 3, 3, 3, 2, 4));
    EXPECT_EQ(search.algorithm->populations().size(), 4);
  }
}

TEST(Esp, ABurstScattersNeuronsAroundTheBestNetwork) {
  Coevolver search("esp", Json::object(), {{"patience", 1}});
  const Team champion = search.generation([](const Team&) { return 1; }).at(0);
  search.generation([](const Team&) { return 0; });
  std::vector<double> changes;
  for (const Team& team : search.generation(weight_sum)) {
    for (std::size_t i = 0; i < team.weights.size(); ++i)
      changes.push_back(std::abs(team.weights[i] - champion.weights[i]));
  }
  std::ranges::sort(changes);
  EXPECT_GT(changes.front(), 0);
  EXPECT_NEAR(changes[changes.size() / 2], 0.3, 0.06);
  EXPECT_LE(changes.back(), 10);
}

TEST(Esp, EachAgentOfATeamFindsItsOwnSize) {
  Coevolver search("multi_agent_esp", {{"predators", 2}, {"hidden", 3}}, {{"patience", 1}});
  const auto first_counts = [](const Team& team) { return team.hidden[0]; };
  for (int i = 0; i < 5; ++i) search.generation(first_counts);
  EXPECT_THAT(search.generation(first_counts).at(0).hidden, testing::ElementsAre(4, 2));
  const AlgorithmKind lone = esp_kind();
  EXPECT_ERROR(lone.make(search.settings, search.task.roles), Misuse, "take multi_agent_esp");
}

}  // namespace
}  // namespace brood::producer
