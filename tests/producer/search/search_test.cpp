#include "producer/search/search.hpp"

#include <gmock/gmock.h>

namespace brood::producer {
namespace {

TEST(Search, HandMadeGenomesComeBeforeRandomOnesAndJoinThePopulation) {
  for (const AlgorithmKind& algorithm : {random_search_kind(), sliding_kind()}) {
    Definition definition{
        .problem = {.name = "frame_detector"},
        .algorithm = {algorithm.name, resolve(algorithm.settings, Json::object())},
        .data_summary = {{"shape", {120, 160, 3}}, {"classes", {"ball"}}}};
    definition.problem.add_defaults(definition.problem_kind().settings);
    const Roles roles = definition.make_roles();
    const auto hand_made = roles.main().problem->as<ConvolutionalProblem>()->first_genomes();
    ASSERT_FALSE(hand_made.empty());
    Search search(definition, roles);
    search.start({});
    for (std::size_t i = 0; i <= hand_made.size(); ++i) {
      const auto id = static_cast<IndividualId>(i + 1);
      const Candidate candidate = search.ask(id, {}).value_or(Candidate{});
      EXPECT_EQ(candidate.origin == Origin::hand_made, i < hand_made.size());
      if (i < hand_made.size()) {
        EXPECT_EQ(candidate.genome.tree(), hand_made[i]);
      }
      search.tell(id, candidate, {.fitness = 1});
    }
    for (const Population& population : search.algorithm().populations())
      EXPECT_EQ(population.members.size(), hand_made.size() + 1);
  }
}

class Recording : public Algorithm {
 public:
  std::optional<Candidate> ask(Random&) override { return std::nullopt; }
  void tell(IndividualId id, Candidate candidate, std::optional<double> fitness, Random&) override {
    told.emplace_back(id, candidate.ticket, fitness);
  }

  std::vector<std::tuple<IndividualId, std::int64_t, std::optional<double>>> told;
};

TEST(Repeats, AnAlgorithmHearsTheKnownResultAtOnceOrWhenItComesEvenAfterAResume) {
  const auto asked = [](std::int64_t ticket) {
    return Candidate{.genome = Genome("same"), .ticket = ticket};
  };
  Recording algorithm;
  Random random(1);
  Repeats before;
  EXPECT_TRUE(before.note_asked(1, asked(10)));
  EXPECT_FALSE(before.note_asked(2, asked(11)));
  before.answer(asked(11), algorithm, random);
  EXPECT_TRUE(algorithm.told.empty());

  Repeats resumed;
  resumed.restore(before.save());
  resumed.note_asked(1, asked(10));
  resumed.note_result(1, asked(10), 0.5);
  resumed.answer_waiting(algorithm, random);
  resumed.answer(asked(12), algorithm, random);
  EXPECT_THAT(algorithm.told, testing::ElementsAre(std::tuple(1, 11, 0.5), std::tuple(1, 12, 0.5)));
}

}  // namespace
}  // namespace brood::producer
