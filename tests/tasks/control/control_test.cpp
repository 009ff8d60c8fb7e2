#include "tasks/control/double_pole/episode.hpp"
#include "tasks/control/prey_capture/chase.hpp"
#include "tests/errors.hpp"
#include "tests/tasks/control/controllers.hpp"

namespace brood {
namespace {

using control::Team;
using poles::Cart;
using poles::State;

/// From the motion of each uniform rod's centre, and its turning about that centre.
double energy_of(const Cart& cart, const State& state) {
  const double v = state[poles::velocity];
  double energy = Cart::mass * v * v / 2;
  for (const int i : {0, 1}) {
    const double m = Cart::pole_masses[i], l = cart.half_lengths[i];
    const double angle = state[2 + 2 * i], rate = state[3 + 2 * i];
    energy +=
        m / 2 *
        (std::pow(v + l * rate * std::cos(angle), 2) + std::pow(l * rate * std::sin(angle), 2));
    energy += m * 4 * l * l / 12 * rate * rate / 2 + m * 9.8 * l * std::cos(angle);
  }
  return energy;
}

double momentum_of(const Cart& cart, const State& state) {
  double momentum = Cart::mass * state[poles::velocity];
  for (const int i : {0, 1}) {
    momentum +=
        Cart::pole_masses[i] * (state[poles::velocity] + cart.half_lengths[i] * state[3 + 2 * i] *
                                                             std::cos(state[2 + 2 * i]));
  }
  return momentum;
}

TEST(Cart, WithoutFrictionEnergyGrowsByTheWorkDoneAndMomentumByTheImpulse) {
  Random random(1);
  for (int round = 0; round < 50; ++round) {
    const Cart cart{.half_lengths = {0.5, random.uniform(0.05, 0.425)},
                    .track_friction = 0,
                    .hinge_friction = 0};
    State state{};
    for (double& value : state) value = random.uniform(-0.1, 0.1);
    const State start = state;
    const double force = round % 2 == 0 ? 0 : random.uniform(-10, 10);
    double seconds = 0;
    for (; !Cart::has_failed(state); seconds += 0.02) cart.step(state, force);
    EXPECT_NEAR(energy_of(cart, state) - energy_of(cart, start), force * (state[0] - start[0]),
                1e-5);
    EXPECT_NEAR(momentum_of(cart, state) - momentum_of(cart, start), force * seconds, 1e-5);
  }
}

TEST(Cart, FrictionOnlyTakesEnergyAway) {
  const Cart cart;
  State state{0, 1, 0, 0, 0, 0};
  const double before = energy_of(cart, state);
  for (int step = 0; step < 10; ++step) cart.step(state, 0);
  EXPECT_NEAR(before - energy_of(cart, state), 0.0005 * state[poles::position], 1e-7);
}

TEST(Cart, WithNoForceThePolesFallWithinHalfASecond) {
  State state{0, 0, 4 * poles::degree, 0, 0, 0};
  int steps = 0;
  for (; !Cart::has_failed(state) && steps < 100; ++steps) Cart().step(state, 0);
  EXPECT_NEAR(steps, 22, 1);
  EXPECT_GT(state[poles::long_angle], 8 * poles::degree);
}

TEST(DoublePole, TheDampingFitnessIsThatOfTheReplayedStates) {
  const Controllers pole("double_pole", {{"fitness", "damping"}});
  Random random(1);
  Point point(pole.problem.dimensions());
  double best = 0;
  // A crude climb, to a network that lasts long enough for both terms.
  for (int step = 0; step < 50'000 && best < 0.02; ++step) {
    Point next = point;
    random.add_noise(next, random.log_uniform(0.1, 3));
    const double fitness = pole.problem.evaluate(pole.team_at(next)).fitness.value_or(0);
    if (fitness >= best || step % 500 == 0) std::tie(best, point) = std::tie(fitness, next);
  }
  const Outcome outcome = pole.problem.evaluate(pole.team_at(point));
  const int steps = std::min(1000, outcome.metrics["steps"].get<int>());
  ASSERT_GE(steps, 100);
  const Json frames = pole.problem.replay(pole.team_at(point), 0)["frames"];
  double unrest = 0;
  for (int step = steps - 99; step <= steps; ++step) {
    for (int i = 0; i < 4; ++i) unrest += std::abs(frames[step][i].get<double>());
  }
  EXPECT_NEAR(outcome.metrics["damping"], 0.1 * steps / 1000 + 0.9 * 0.75 / unrest, 1e-12);
}

/// Each predator has four neurons, which head for the prey along the longer side.
Team greedy_team(int predators) {
  Team team{.hidden = std::vector(predators, 4), .weights = {}};
  for (int i = 0; i < 4 * predators; ++i) {
    std::array<float, 8> neuron{static_cast<float>(prey::steps[i % 4][0]),
                                static_cast<float>(prey::steps[i % 4][1])};
    neuron[3 + i % 4] = 1;
    team.weights.insert(team.weights.end(), neuron.begin(), neuron.end());
  }
  return team;
}

TEST(PreyCapture, ALonePredatorCatchesASlowPreyAndNeverAFastOne) {
  const Controllers hunt("prey_capture", {{"predators", 1}});
  const Team greedy = greedy_team(1);
  std::array<prey::Chase, 1> chase;
  prey::Hunt{.wiring = hunt.problem.wiring(), .team = greedy, .pace = 0}.run({{{16, 82}}}, chase);
  EXPECT_EQ(chase[0].moves, 16 + 18);
  EXPECT_EQ(chase[0].score(), 20);

  EXPECT_EQ(hunt.problem.test_metrics(greedy.to_genome(), {})["catch_rate"], 0);
  Random random(1);
  for (int round = 0; round < 200; ++round)
    ASSERT_EQ(
        hunt.problem.evaluate(hunt.team_at(hunt.problem.random_point(random))).metrics["catches"],
        0);
}

TEST(PreyCapture, EveryChaseKeepsTheRulesAndIsScoredFromItsDistances) {
  const Controllers hunt("prey_capture", {{"predators", 6}});
  const auto distance = [](prey::Cell from, prey::Cell to) {
    return std::abs(way(from[0], to[0])) + std::abs(way(from[1], to[1]));
  };
  Random random(2);
  int catches = 0;
  for (int round = 0; round < 150; ++round) {
    const Team team = hunt.team_at(hunt.problem.random_point(random));
    double score = 0;
    for (const Json replay = hunt.problem.replay(team, 0); const Json& episode : replay["trials"]) {
      const std::vector<std::vector<prey::Cell>> frames = episode["frames"];
      ASSERT_EQ(frames[0][3], (prey::Cell{4, 0}));
      for (std::size_t move = 1; move < frames.size(); ++move) {
        const auto& before = frames[move - 1];
        const auto nearest =
            *std::ranges::min_element(before.begin() + 1, before.end(), {},
                                      [&](auto cell) { return distance(cell, before[0]); });
        ASSERT_GT(distance(nearest, before[0]), 0);
        const prey::Cell offset{way(nearest[0], before[0][0]), way(nearest[1], before[0][1])};
        const int axis = std::abs(offset[0]) >= std::abs(offset[1]) ? 0 : 1;
        prey::Cell fled = before[0];
        fled[axis] = (fled[axis] + (offset[axis] < 0 ? 99 : 1)) % 100;
        ASSERT_EQ(frames[move][0], fled);
        for (int i = 1; i <= 6; ++i) ASSERT_LE(distance(before[i], frames[move][i]), 1);
      }
      const bool caught = std::ranges::count(frames.back(), frames.back()[0]) > 1;
      ASSERT_EQ(episode["caught"], caught);
      ASSERT_TRUE(caught || frames.size() == 151);
      catches += caught ? 1 : 0;
      for (int i = 1; i <= 6; ++i) {
        const int first = caught ? 200 : distance(frames[0][i], frames[0][0]);
        score += (first - distance(frames.back()[i], frames.back()[0])) / 6.0 / 10 / 9;
      }
    }
    ASSERT_NEAR(hunt.problem.evaluate(team).metrics["score"], score, 1e-9);
  }
  EXPECT_GT(catches, 0);
}

TEST(Team, AGenomeOfAnotherShapeIsRefused) {
  const Controllers hunt("prey_capture", Json::object());
  EXPECT_ERROR(Team::from(greedy_team(2).to_genome(), hunt.problem.wiring()), Misuse, "3 agents");
  EXPECT_ERROR(Team::from({{"hidden", {99}}, {"weights", ""}}, hunt.problem.wiring()), Misuse,
               "99 neurons");
}

}  // namespace
}  // namespace brood
