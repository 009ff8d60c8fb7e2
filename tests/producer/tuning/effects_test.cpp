#include "producer/tuning/effects.hpp"

#include <gmock/gmock.h>

#include <numbers>

namespace brood::producer {
namespace {

using testing::DoubleNear;
using testing::Optional;
using testing::Pointwise;
using Score = std::function<std::optional<double>(const Point&)>;

/// The first `explored` trials lie all over, and the others ever closer to 0.6 on every axis.
std::vector<Observation> trials_of(const Score& score, std::size_t axes, int explored, int count,
                                   Random& random) {
  std::vector<Observation> trials;
  for (int i = 0; i < count; ++i) {
    const double spread = std::pow(0.95, std::max(0, i - explored));
    Point point(axes);
    for (double& place : point) place = std::lerp(0.6, random.uniform(), spread);
    trials.push_back({point, score(point)});
  }
  return trials;
}

/// Near its best, only the third axis matters, as it has a kink there. The last one is idle.
double bowl_with_a_kink(const Point& point) {
  return -20 * std::pow(point[0] - 0.6, 2) - 10 * std::pow(point[1] - 0.6, 2) -
         0.5 * std::abs(point[2] - 0.6);
}

TEST(Importance, IsThatOfTheWholeRangeAfterASearchHasConverged) {
  Random random(1);
  EXPECT_THAT(importances_of(Axes(4), trials_of(bowl_with_a_kink, 4, 40, 1000, random)),
              Optional(Pointwise(DoubleNear(0.05), {0.8, 0.2, 0.0, 0.0})));
}

TEST(Importance, CountsAnInteractionAndFailures) {
  Random random(1);
  const Score product = [](const Point& point) { return (point[0] - 0.5) * (point[2] - 0.5); };
  EXPECT_THAT(importances_of(Axes(3), trials_of(product, 3, 60, 60, random)),
              Optional(Pointwise(DoubleNear(0.05), {0.5, 0.0, 0.5})));
  const Score falls = [&](const Point& point) {
    return point[1] > 0.6 ? std::nullopt : std::optional(random.normal());
  };
  EXPECT_THAT(importances_of(Axes(3), trials_of(falls, 3, 80, 80, random)),
              Optional(Pointwise(DoubleNear(0.2), {0.0, 1.0, 0.0})));
}

TEST(Importance, FindsTheKnownSharesOfIshigamisWavyFunction) {
  const Score ishigami = [](const Point& point) {
    const auto angle = [&](std::size_t axis) { return std::numbers::pi * (2 * point[axis] - 1); };
    return std::sin(angle(0)) * (1 + 0.1 * std::pow(angle(2), 4)) +
           7 * std::pow(std::sin(angle(1)), 2);
  };
  for (std::uint64_t seed = 1; seed <= 3; ++seed) {
    Random random(seed);
    EXPECT_THAT(importances_of(Axes(4), trials_of(ishigami, 4, 150, 150, random)),
                Optional(Pointwise(DoubleNear(0.1), {0.448, 0.356, 0.196, 0.0})));
  }
}

TEST(Importance, ACliffWithFewTrialsIsNotPutDownToAnIdleAxis) {
  Random random(1);
  std::vector<double> idle_shares;
  for (int study = 0; study < 9; ++study) {
    const Score slope = [&](const Point& point) { return 10 * point[0] + 0.3 * random.normal(); };
    auto trials = trials_of(slope, 2, 10, 50, random);
    std::erase_if(trials, [](const Observation& trial) { return trial.point[0] > 0.65; });
    for (const double place : {0.7, 0.8}) trials.push_back({{place, random.uniform()}, -40});
    idle_shares.push_back(importances_of(Axes(2), trials).value_or(std::vector{0.0, 1.0})[1]);
  }
  // Two falls may share an odd value of the idle axis by chance, so single studies can mislead.
  std::ranges::sort(idle_shares);
  EXPECT_LT(idle_shares[4], 0.1);
}

TEST(Importance, IsNotSwayedByAHugePenalty) {
  Random random(1);
  auto trials = trials_of(bowl_with_a_kink, 4, 100, 100, random);
  trials[7].score = -1e9;
  EXPECT_THAT(importances_of(Axes(4), trials),
              Optional(Pointwise(DoubleNear(0.1), {0.8, 0.2, 0.0, 0.0})));
}

TEST(Importance, RanksNothingForAConstantAndSeldomForNoise) {
  Random random(1);
  const Score constant = [](const Point&) { return 3; };
  EXPECT_EQ(importances_of(Axes(3), trials_of(constant, 3, 30, 30, random)), std::nullopt);
  const Score noise = [&](const Point&) { return random.normal(); };
  int ranked = 0;
  for (const int count : {10, 20, 40, 80}) {
    for (const std::size_t axes : {2, 4, 6, 10, 20})
      ranked += importances_of(Axes(axes), trials_of(noise, axes, count, count, random)) ? 1 : 0;
  }
  EXPECT_LE(ranked, 1);
}

TEST(Trend, RunsThroughTheDotsAndItsBandHoldsThem) {
  Random random(1);
  const auto trials = trials_of(bowl_with_a_kink, 4, 200, 600, random);
  for (const std::size_t axis : {0, 3}) {
    const std::vector<TrendPoint> trend = trend_along(axis, Axes(4), trials);
    int held = 0;
    int above = 0;
    for (const auto& [point, score] : std::span(trials).first(200)) {
      const auto nearest = std::ranges::min(
          trend, {}, [&](const TrendPoint& one) { return std::abs(one.place - point[axis]); });
      held += nearest.low <= score && score <= nearest.high ? 1 : 0;
      above += score > nearest.mean ? 1 : 0;
    }
    EXPECT_GE(held, 170);
    EXPECT_NEAR(above, 100, 35);
  }
}

}  // namespace
}  // namespace brood::producer
