#include "producer/tuning/surrogate.hpp"

#include <gmock/gmock.h>

#include "producer/tuning/falls.hpp"
#include "producer/tuning/trials.hpp"

namespace brood::producer {
namespace {

/// It rises along the first axis up to a cliff at 0.7, and the second does nothing.
std::vector<Observation> slope_with_cliff(std::size_t count, std::optional<double> fall) {
  Random random(1);
  std::vector<Observation> trials(count);
  for (auto& [point, score] : trials) {
    point = {random.uniform(), random.uniform()};
    score = point[0] > 0.7 ? fall : 5 + point[0] + 0.05 * random.normal();
  }
  return trials;
}

TEST(Surrogate, AFallDoesNotBendTheSlopeWhetherItComesAsAFailureOrAsAFixedScore) {
  for (const auto fall : {std::optional<double>(), std::optional(0.0), std::optional(-99.5)}) {
    const Surrogate model(Axes(2), slope_with_cliff(80, fall), true);
    const std::vector<Forecast> forecasts = model.at({{0.5, 0.5}, {0.68, 0.5}, {0.9, 0.5}});
    EXPECT_NEAR(forecasts[1].score, 5.68, 0.06);
    EXPECT_LT(forecasts[0].risk, 0.05);
    EXPECT_GT(forecasts[2].risk, 0.9);
    EXPECT_NEAR(forecasts[2].expected, fall.value_or(5), 0.5);
    Random random(1);
    EXPECT_NEAR(best_guess(model, random)[0], 0.55, 0.15);
  }
}

TEST(Surrogate, ItLearnsWhichChoiceIsBestWhateverTheirOrder) {
  const Axes axes{{.choices = {0.1, 0.3, 0.5, 0.7, 0.9}, .values = 5}, {}};
  Random random(1);
  std::vector<Observation> trials(60);
  for (auto& [point, score] : trials) {
    point = {random.pick(axes[0].choices), random.uniform()};
    score = (point[0] == 0.9 ? 1 : 0) + 0.1 * random.normal();
  }
  EXPECT_EQ(best_guess(Surrogate(axes, trials, true), random)[0], 0.9);
}

TEST(Surrogate, TrialsInFlightLessenTheDoubtAroundThemAndLeaveTheMean) {
  Surrogate model(Axes(1), {{{0.1}, 1.1}, {{0.2}, 1.3}, {{0.3}, 1.2}}, false);
  const Forecast before = model.at({{0.9}})[0];
  model.assume({{0.9}});
  EXPECT_NEAR(model.at({{0.9}})[0].score, before.score, 1e-5);
  EXPECT_LT(model.at({{0.9}})[0].score_deviation, before.score_deviation / 2);
}

TEST(Surrogate, ALargeStudyIsModelledAroundItsBest) {
  const Surrogate model(Axes(2), slope_with_cliff(3000, 0), true);
  EXPECT_EQ(model.tried().size(), Surrogate::most_trials);
  for (const Point& point : model.tried()) EXPECT_GT(point[0], 0.35);
}

TEST(Surrogate, AnyFewTrialsGiveFiniteForecasts) {
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    Random random(seed);
    const double scale = std::pow(10, random.between(-30, 30));
    std::vector<Observation> trials{{{0.5, 0.5}, scale}};
    for (int left = random.between(0, 12); left > 0; --left) {
      trials.push_back({{random.between(0, 2) / 2.0, 0.5}, scale * random.between(0, 2)});
      if (random.chance(0.3)) trials.back().score.reset();
    }
    const Forecast forecast = Surrogate(Axes(2), trials, seed % 2 == 0).at({{0.3, 0.8}})[0];
    ASSERT_TRUE(std::isfinite(forecast.expected) && std::isfinite(forecast.deviation)) << seed;
  }
}

TEST(Falls, AScoreIsThatOfAFallOnlyIfItStandsOut) {
  EXPECT_EQ(score_of_falls({0.61, 0, 0.72, 0.55}), 0);
  EXPECT_EQ(score_of_falls({0.61, 0, -0.05, 0, 0.72, 0, 0.55, 0.1}), 0);
  EXPECT_EQ(score_of_falls({-12, -14, -60, -13, -12, -60}), -60);
  EXPECT_EQ(score_of_falls({3, 4, 4, 5, 3, 6, 5, 3}), std::nullopt);
  EXPECT_EQ(score_of_falls({0.61, 0.4, 0.72, 0.55}), std::nullopt);
  EXPECT_EQ(score_of_falls({2, 2, 2}), std::nullopt);
}

}  // namespace
}  // namespace brood::producer
