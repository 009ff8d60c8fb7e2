#include "producer/tuning/estimate.hpp"

#include <gmock/gmock.h>

#include "producer/tuning/trials.hpp"

namespace brood::producer {
namespace {

/// Its mean is 1, and its median 0.6.
double skewed_factor(Random& random) { return std::exp(random.normal() - 0.5); }

double cost_at(const Point& point) { return 100 + 3000 * squared_distance(point, {0.3, 0.3}); }

std::vector<Observation> costs_with_skewed_noise(std::size_t count, Random& random) {
  std::vector<Observation> trials(count);
  for (auto& [point, score] : trials) {
    point = {random.uniform(), random.uniform()};
    score = -cost_at(point) * skewed_factor(random);
  }
  return trials;
}

bool holds(const Estimate& estimate, double truth) {
  return estimate.low <= truth && truth <= estimate.high;
}

TEST(Estimate, TwoTrialsThatAgreeByChanceGiveNoNarrowInterval) {
  const std::vector<Observation> trials{{{0.2, 0.2}, 0.50}, {{0.7, 0.6}, 0.51}};
  const Estimate estimate = estimate_at({0.7, 0.6}, trials, Surrogate(Axes(2), trials, true));
  EXPECT_TRUE(holds(estimate, 0.3) && holds(estimate, 0.7));
}

TEST(Estimate, TheIntervalOfRepeatedTrialsHoldsTheirMeanUnderSkewedNoise) {
  const Point point{0.3, 0.3};
  Random random(1);
  const Surrogate model(Axes(2), costs_with_skewed_noise(3, random), true);
  const std::vector<std::function<double()>> noises{
      [&] { return skewed_factor(random); }, [&] { return -std::log(1 - random.uniform()); },
      [&] { return (random.chance(0.05) ? 10.5 : 0.5) + 0.1 * random.normal(); }};
  int all_held = 0;
  for (const auto& noise : noises) {
    for (const int repeats : {10, 30, 150}) {
      int held = 0;
      double width = 0;
      for (int study = 0; study < 200; ++study) {
        std::vector<Observation> trials;
        trials.reserve(repeats + 60);
        for (int i = 0; i < repeats + 60; ++i)
          trials.push_back({i < 60 ? Point{0.31, 0.3} : point, -100 * noise()});
        const Estimate estimate = estimate_at(point, trials, model);
        held += holds(estimate, -100) ? 1 : 0;
        width += (estimate.high - estimate.low) / 200;
      }
      EXPECT_GE(held, 182) << repeats;  // 190 of 200, less the scatter of such a count.
      all_held += held;
      EXPECT_LT(width, 2000 / std::sqrt(repeats)) << repeats;
    }
  }
  EXPECT_GE(all_held, 9 * 190);
}

TEST(Estimate, AScoreThatIsNeverPositiveIsNotExpectedToBe) {
  int held = 0;
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    Random random(seed);
    const std::vector<Observation> trials = costs_with_skewed_noise(1 + seed, random);
    const Surrogate model(Axes(2), trials, true, Surrogate::Scale::fitted);
    const Point point = best_guess(model, random);
    const Estimate estimate = estimate_at(point, trials, model);
    EXPECT_LT(estimate.expected, 0) << seed;
    EXPECT_TRUE(holds(estimate, estimate.expected)) << seed;
    held += holds(estimate, -cost_at(point)) ? 1 : 0;
  }
  EXPECT_GE(held, 26);
}

TEST(ScoreScale, IsLogarithmicOnlyForALongTailOfCosts) {
  EXPECT_TRUE(ScoreScale({-1, -3, -2, -10, -5, -200}).is_logarithmic());
  EXPECT_TRUE(ScoreScale({0, -3, -2, -10, -5, -200}).is_logarithmic());
  EXPECT_FALSE(ScoreScale({1, -3, -2, -10, -5, -200}).is_logarithmic());
  EXPECT_FALSE(ScoreScale({0.1, 0.6, 0.7, 0.5, 0.8, 0.75}).is_logarithmic());
}

}  // namespace
}  // namespace brood::producer
