#include <gmock/gmock.h>

#include "nn/forward.hpp"
#include "tasks/control/controller/controller.hpp"
#include "tasks/control/controller/networks.hpp"
#include "tasks/control/model.hpp"

namespace brood::controller {
namespace {

using testing::ElementsAre;

TEST(SimulatorProtocol, ReadsAnswersAsAnyLanguageWritesThem) {
  const Description description{.observations = 2, .choices = 2};
  std::vector<EpisodeState> episodes(4);
  episodes[1].is_done = true;
  read_step(
      R"({ "info": {"a": [1]}, "done": [false, "over", 0, 1 ], "rewards": [1e-1, {}, NaN, -2],)"
      R"( "observations": [[ 1,-2.5E0 ], ["a,]\"", []], [null, 1e300], null]})"
      "\r\n",
      description, episodes);
  EXPECT_THAT(episodes[0].observation, ElementsAre(1, -2.5));
  EXPECT_EQ(episodes[0].reward, 0.1);
  EXPECT_THAT(episodes[2].observation, testing::Each(testing::IsNan()));
  EXPECT_TRUE(std::isnan(episodes[2].reward));
  EXPECT_EQ(episodes[3].reward, -2);
  EXPECT_TRUE(episodes[3].is_done);
}

TEST(SimulatorProtocol, DamagedAnswersAreRefusedOrWhole) {
  const Description description{.observations = 2, .choices = 2};
  const std::string answer =
      R"({"observations":[[1,2],[3,4.5],["a\"",{}]],"rewards":[1,2,3],"done":[false,false,true]})";
  constexpr std::string_view letters = R"([]{}",\ 0-e.n)";
  Random random(1);
  int refused = 0;
  for (int i = 0; i < 3000; ++i) {
    std::string damaged = answer;
    damaged.replace(random.below(answer.size()), random.below(3), random.below(2),
                    random.pick(letters));
    std::vector<EpisodeState> episodes(3);
    try {
      read_step(damaged, description, episodes);
      for (const EpisodeState& episode : episodes)
        EXPECT_TRUE(episode.is_done || episode.observation.size() == 2) << damaged;
    } catch (const Error&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 1500);
  EXPECT_LT(refused, 3000);
}

TEST(SimulatorProtocol, RefusesDescriptionsThatNoNetworkCanServe) {
  for (const char* answer :
       {R"({"choices":2})", R"({"observations":2})", R"({"observations":0,"choices":2})",
        R"({"observations":2,"choices":2,"low":[0],"high":[1]})",
        R"({"observations":2,"low":[0],"high":[Infinity]})",
        R"({"observations":2,"low":[1],"high":[0]})", R"({"observations":2,"low":[0],"high":[]})"})
    EXPECT_THROW(Description::read(answer), Error) << answer;
}

TEST(SimulatorProtocol, AgentsMayBeDescribedEachOrTogether) {
  auto each = Description::read(R"({"agents":2,"observations":2,"low":[0],"high":[1]})");
  auto together = Description::read(R"({"agents":2,"observations":4,"low":[0,0],"high":[1,1]})");
  for (Description* one : {&each, &together}) one->settle_agents(R"({"observations":[[1,2,3,4]]})");
  EXPECT_EQ(each, together);
  const std::vector<EpisodeState> episodes{{.outputs = {0.25, 1.5}}, {.is_done = true}};
  EXPECT_EQ(step_request(each, episodes), "{\"step\":[[0.25,1],null]}\n");
  EXPECT_EQ(step_request({.choices = 2}, episodes), "{\"step\":[1,null]}\n");
}

TEST(ControllerNetworks, ActAsTheirModelsDo) {
  Random random(1);
  for (int trial = 0; trial < 40; ++trial) {
    Survey survey{.description = {.agents = random.between(1, 3),
                                  .observations = random.between(1, 5),
                                  .choices = random.between(0, 3)}};
    Description& description = survey.description;
    for (int i = 0; description.choices == 0 && i < 2 * description.agents; ++i) {
      description.low.push_back(static_cast<float>(random.uniform(-3, 0)));
      description.high.push_back(static_cast<float>(random.uniform(0, 3)));
    }
    for (int i = 0; i < description.observations; ++i) {
      survey.centres.push_back(static_cast<float>(random.uniform(-2, 2)));
      survey.spreads.push_back(static_cast<float>(random.uniform(0.5, 2)));
    }
    const control::Wiring wiring =
        wiring_for({{"network", trial % 2 == 0 ? "recurrent" : "feed_forward"},
                    {"activation", "auto"},
                    {"hidden", 0}},
                   survey);
    control::Team team;
    std::vector<float> state;
    for (int agent = 0; agent < description.agents; ++agent) {
      const int neurons = team.hidden.emplace_back(random.between(3, 7));
      state.resize(state.size() + neurons);
      for (std::size_t i = 0; i < neurons * wiring.neuron_size(neurons); ++i)
        team.weights.push_back(static_cast<float>(random.uniform(-1, 1)));
    }
    const nn::Model model = control::model_of(wiring, team, problem_name);
    std::vector<nn::Values> inputs{nn::Values(description.observation_size())};
    if (wiring.recurrent) inputs.push_back(state);
    for (int step = 0; step < 3; ++step) {
      for (float& value : inputs[0]) value = static_cast<float>(random.uniform(-3, 3));
      std::vector<float> action(description.output_size());
      control::act(wiring, team, inputs[0], state, action);
      const std::vector<nn::Values> outputs = nn::forward(model, inputs);
      EXPECT_THAT(action, testing::Pointwise(testing::FloatNear(1e-4), outputs[0]));
      if (wiring.recurrent) inputs[1] = outputs[1];
    }
  }
}

TEST(ControllerEpisodes, TheIntervalIsStudents) {
  const Outcome outcome = Episodes{.returns = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10}}.outcome();
  EXPECT_NEAR(outcome.metrics.at("low").get<double>(), 3.334, 0.01);
  EXPECT_NEAR(outcome.metrics.at("high").get<double>(), 7.666, 0.01);
}

TEST(ControllerEpisodes, OnlyACloseContenderGetsAllItsEpisodes) {
  // Its episodes have one step, with a reward of 1.
  const Evaluation evaluated = evaluation({"sh", "-c", R"(while read -r line; do case $line in
      *describe*) echo '{"observations":1,"choices":2}';;
      *) echo '{"observations":[[0]],"rewards":[1],"done":[true]}';; esac; done)"});
  EpisodesPayload payload{.settings = resolve(problem_kind().settings, {{"side_by_side", 1}}),
                          .survey = nullptr};
  payload.survey = evaluated.plain(SurveyPayload{.settings = payload.settings, .most_steps = 100});
  Random random(1);
  const Genome genome =
      problem_kind().make(payload.settings, {{"survey", payload.survey}})->random(random);
  std::vector<double> better_later(40, 3);
  std::fill_n(better_later.begin(), 8, 1);
  for (const auto& to_beat : {std::vector(40, 2.0), better_later, std::vector(40, 1.0)})
    payload.entries.push_back({.genome = genome, .episodes = 40, .to_beat = to_beat});
  std::vector<std::int64_t> steps;
  for (const Episodes& one : evaluated.plain(payload).get<EpisodesResult>().outcomes)
    steps.push_back(one.steps);
  EXPECT_THAT(steps, ElementsAre(8, 16, 40));
}

}  // namespace
}  // namespace brood::controller
