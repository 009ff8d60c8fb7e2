#include <gmock/gmock.h>

#include "nn/export/onnx.hpp"
#include "nn/runtime/onnx_session.hpp"
#include "tasks/control/model.hpp"
#include "tasks/control/prey_capture/chase.hpp"
#include "tests/tasks/control/controllers.hpp"

namespace brood {
namespace {

/// An exported controller in ONNX Runtime, which carries its state as a robot's program would.
class Exported {
 public:
  Exported(const control::ControlProblem& problem, const control::Team& team)
      : session_(nn::to_onnx(control::model_of(problem.wiring(), team, "test")), "the controller") {
    if (problem.wiring().recurrent) state_.resize(session_.inputs().at(1).at(1));
  }

  std::vector<float> act(const std::vector<float>& observation) {
    if (state_.empty()) return session_.run({observation}, 1).at(0);
    const auto outputs = session_.run({observation, state_}, 1);
    state_ = outputs.at(1);
    return outputs.at(0);
  }

 private:
  nn::OnnxSession session_;
  std::vector<float> state_;
};

/// With small weights, so that no unit saturates and no rounding error grows.
control::Team gentle_team(const control::Wiring& wiring, std::vector<int> hidden, Random& random) {
  control::Team team{.hidden = std::move(hidden), .weights = {}};
  for (const int neurons : team.hidden) {
    for (std::size_t i = 0; i < neurons * wiring.neuron_size(neurons); ++i)
      team.weights.push_back(static_cast<float>(random.uniform(-1, 1)));
  }
  return team;
}

TEST(ControllerExport, GivesTheForcesOfTheSimulation) {
  Random random(1);
  for (const bool velocities : {true, false}) {
    const Controllers pole("double_pole", {{"velocities", velocities}});
    const auto team = gentle_team(pole.problem.wiring(), {7}, random);
    Exported model(pole.problem, team);
    const std::vector<std::vector<float>> frames = pole.problem.replay(team, 0)["frames"];
    ASSERT_GT(frames.size(), 4);
    for (std::size_t step = 1; step < frames.size(); ++step) {
      std::vector<float> seen;
      for (int i = 0; i < 6; i += velocities ? 1 : 2) seen.push_back(frames[step - 1][i]);
      EXPECT_NEAR(model.act(seen).at(0), frames[step][6], 1e-4);
    }
  }
}

TEST(ControllerExport, GivesTheMovesOfEachPredator) {
  Random random(2);
  for (const char* network : {"feed_forward", "recurrent"}) {
    const Controllers hunt("prey_capture", {{"network", network}});
    const auto team = gentle_team(hunt.problem.wiring(), {6, 9, 5}, random);
    Exported model(hunt.problem, team);
    const std::vector<std::vector<prey::Cell>> frames =
        hunt.problem.replay(team, 0)["trials"][1]["frames"];
    for (std::size_t move = 1; move < frames.size(); ++move) {
      const auto &before = frames[move - 1], &after = frames[move];
      std::vector<float> seen(6);
      for (int i = 0; i < 6; ++i)
        seen[i] = static_cast<float>(way(before[1 + i / 2][i % 2], after[0][i % 2]));
      const std::vector<float> action = model.act(seen);
      for (std::size_t i = 0; i < 3; ++i) {
        const prey::Cell step{way(before[i + 1][0], after[i + 1][0]),
                              way(before[i + 1][1], after[i + 1][1])};
        const auto scores = std::span(action).subspan(5 * i, 5);
        EXPECT_NEAR(scores[std::ranges::find(prey::steps, step) - prey::steps.begin()],
                    std::ranges::max(scores), 1e-3);
      }
    }
  }
}

}  // namespace
}  // namespace brood
