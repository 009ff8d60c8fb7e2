#include <set>

#include "tasks/command/command.hpp"
#include "tasks/contract/families/convolutional.hpp"
#include "tasks/contract/families/vector.hpp"
#include "tests/errors.hpp"

namespace brood::command {
namespace {

std::unique_ptr<Problem> problem_with(const std::string& parameters,
                                      const char* goal = "maximise") {
  const ProblemKind kind = problem_kind();
  return kind.make(
      resolve(kind.settings, {{"parameters", Json::parse(parameters)}, {"goal", goal}}), {});
}

TEST(Parameters, EveryPointGivesValuesOfTheDeclaredTypesAndRanges) {
  const auto problem = problem_with(R"({
    "rate": {"type": "real", "min": 1e-6, "max": 0.1, "log": true},
    "steps": {"type": "integer", "min": -2, "max": 1},
    "width": {"type": "integer", "min": 1, "max": 1000, "log": true},
    "gait": {"type": "choice", "choices": ["a", 2, null]},
    "arms": {"type": "flag"},
    "lean": {"type": "vector", "size": 2, "min": -1, "max": 3}})");
  const auto& space = dynamic_cast<const VectorProblem&>(*problem);
  Random random(1);
  std::map<std::string, std::map<std::string, int>> seen;
  int low_rates = 0;
  for (int round = 0; round < 2000; ++round) {
    Point point(space.dimensions());
    for (double& place : point) place = round < 5 ? round - 2 : random.uniform(-40, 40);
    const Genome genome = space.genome_at(point);
    ASSERT_TRUE(genome["rate"] >= 1e-6 && genome["rate"] <= 0.1);
    ASSERT_TRUE(genome["width"].is_number_integer() && genome["width"] >= 1 &&
                genome["width"] <= 1000);
    ASSERT_TRUE(genome["lean"].size() == 2 && genome["lean"][1] >= -1 && genome["lean"][1] <= 3);
    const Genome again = space.genome_at(space.point_of(genome));
    for (const char* name : {"steps", "width", "gait", "arms"}) {
      ASSERT_EQ(again[name], genome[name]);
      ++seen[name][to_text(genome[name])];
    }
    low_rates += genome["rate"] < 1e-5 ? 1 : 0;
  }
  EXPECT_NEAR(low_rates, 400, 60);
  for (const char* end : {"-2", "-1", "0", "1"}) EXPECT_NEAR(seen["steps"][end], 500, 70);
  for (const char* choice : {"\"a\"", "2", "null"}) EXPECT_NEAR(seen["gait"][choice], 667, 70);
  EXPECT_NEAR(seen["arms"]["true"], 1000, 80);
}

TEST(Parameters, AFaultyDeclarationNamesTheParameterAndTheFault) {
  for (const auto [declaration, words] : std::initializer_list<std::pair<const char*, const char*>>{
           {"[0, 1]", "it must be like"},
           {R"({"type": "float"})", "there is no type \"float\""},
           {R"({"type": "real", "min": 0})", "it needs \"max\""},
           {R"({"type": "real", "low": 0, "max": 1})", "low is no key"},
           {R"({"type": "real", "min": 2, "max": 1})", "min must not be above max"},
           {R"({"type": "real", "min": 0, "max": 1, "log": true})",
            "with log, min must be above 0"},
           {R"({"type": "integer", "min": 0.5, "max": 9})", "min must be a whole number"},
           {R"({"type": "real", "min": 0, "max": 1, "start": 2})",
            "start must be a number from 0 to 1"},
           {R"({"type": "choice", "choices": []})", "choices must be a list"},
           {R"({"type": "flag", "start": "yes"})", "start must be one of [false,true]"},
           {R"({"type": "vector", "size": 1e9, "min": 0, "max": 1})", "size must be"}}) {
    const std::string parameters = fmt::format(R"({{"p": {}}})", declaration);
    EXPECT_ERROR(problem_with(parameters), Misuse, fmt::format("parameter \"p\": {}", words));
  }
  EXPECT_ERROR(problem_with(R"({"p": {"type": "real", "min": 1, "max": 1}})"), Misuse,
               "every parameter is fixed");
}

TEST(Parameters, AResultIsANumberOrHoldsOneAndAMinimisedOneIsNegated) {
  const auto problem = problem_with(R"({"p": {"type": "flag"}})", "minimize");
  const auto read = std::bind_front(&TunableProblem::outcome_of, problem->as<TunableProblem>());
  EXPECT_EQ(read("2.5").to_json(), R"({"fitness": -2.5, "metrics": {"value": 2.5}})"_json);
  EXPECT_EQ(read(R"({"value": 1, "loss": NaN})").metrics, R"({"value": 1, "loss": "NaN"})"_json);
  for (const char* result :
       {"NaN", "-Infinity", "1e999", "\"3\"", "null", "true", "[1]", R"({"loss": 1})"})
    EXPECT_THAT(read(result).error, testing::EndsWith(std::string("but is: ") + result));
}

}  // namespace
}  // namespace brood::command
