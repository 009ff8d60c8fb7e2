#include "producer/search/search.hpp"

#include <gmock/gmock.h>

namespace brood::producer {
namespace {

class WithHandMadeGenomes : public Problem, public HasFirstGenomes {
 public:
  Genome random(Random&) const override { return "drawn"; }
  Genome mutate(Genome genome, int, Random&) const override { return genome; }
  Genome cross(const Genome& first, const Genome&, Random&) const override { return first; }
  std::vector<Genome> first_genomes() const override { return {"first", "second"}; }
};

TEST(Search, HandMadeGenomesComeBeforeRandomOnesAndJoinThePopulation) {
  const ProblemKind kind{.name = "hand_made",
                         .help = "",
                         .settings = {},
                         .make = [](const Json&, const Json&) -> std::unique_ptr<Problem> {
                           return std::make_unique<WithHandMadeGenomes>();
                         }};
  const Roles roles(kind, Json::object(), nullptr);
  for (const AlgorithmKind& algorithm : {random_search_kind(), sliding_kind()}) {
    const Definition definition{
        .algorithm = {algorithm.name, resolve(algorithm.settings, Json::object())}};
    Search search(definition, roles);
    search.start({});
    Random random(1);
    std::vector<std::string> asked;
    for (IndividualId id = 1; id <= 3; ++id) {
      const Candidate candidate = search.ask(id, {}, random).value_or(Candidate{});
      asked.push_back(candidate.genome);
      search.tell(id, candidate, {.fitness = 1}, random);
    }
    EXPECT_THAT(asked, testing::ElementsAre("first", "second", "drawn"));
    for (const Population& population : search.algorithm().populations())
      EXPECT_EQ(population.members.size(), 3);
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
    return Candidate{.genome = "same", .origin = "", .ticket = ticket};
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
