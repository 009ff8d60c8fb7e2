#include "tasks/control/controller/survey.hpp"

#include <algorithm>

namespace brood::controller {
namespace {

constexpr int survey_episodes = 16;
constexpr std::int64_t longest_episode = 500;

/// Of one observation, by Welford's method.
struct Moments {
  void add(double value) {
    const double distance = value - mean;
    mean += distance / ++count;
    squares += distance * (value - mean);
    least = std::min(least, value);
    most = std::max(most, value);
  }

  double count = 0;
  double mean = 0;
  double squares = 0;
  double least = HUGE_VAL;
  double most = -HUGE_VAL;
};

/// Holds each action for `hold` steps on average, as a slow system ignores actions that flicker.
Policy random_policy(const Description& description, Random random, int hold,
                     std::vector<Moments>& seen) {
  return
      [&description, &seen, random, hold, is_first = true](auto observation, auto outputs) mutable {
        for (std::size_t i = 0; i < observation.size(); ++i)
          seen[i % seen.size()].add(observation[i]);
        if (!std::exchange(is_first, false) && !random.chance(1.0 / hold)) return;
        for (std::size_t i = 0; i < outputs.size(); ++i) {
          outputs[i] = static_cast<float>(
              description.choices > 0 ? random.uniform()
                                      : random.uniform(description.low[i], description.high[i]));
        }
      };
}

}  // namespace

Survey Survey::of(Simulator& simulator, const SurveyPayload& payload) {
  Survey survey{.description = simulator.description()};
  std::vector<Moments> seen(survey.description.observations);
  Random random(payload.seed);
  const auto first_seed = first_training_seed + static_cast<int>(random.below(training_seeds));
  std::vector<Series> all;
  all.reserve(survey_episodes);
  for (int i = 0; i < survey_episodes; ++i) {
    all.push_back(
        {.policy = random_policy(survey.description, Random(random.next()), 1 << (i % 6), seen),
         .first_seed = first_seed + i,
         .episodes = 1});
  }
  const std::vector<Episodes> outcomes = run_episodes(
      simulator, all, payload.settings.get<Limits>(),
      std::clamp<std::int64_t>(payload.most_steps / survey_episodes, 1, longest_episode));
  if (std::ranges::none_of(outcomes, &std::string::empty, &Episodes::error))
    throw Error("every episode of random actions failed; in the first, {}", outcomes[0].error);

  for (const Episodes& outcome : outcomes) survey.steps += outcome.steps;
  for (const Moments& one : seen) {
    // Zero mostly means something, such as upright or at rest. So it stays unless it is far off.
    const double deviation = std::sqrt(one.squares / one.count);
    const double centre = std::abs(one.mean) > 3 * deviation ? one.mean : 0;
    // A flag that is seldom set must not drown the other observations when it is.
    const double spread =
        std::max(std::hypot(deviation, one.mean - centre), (one.most - one.least) / 10);
    survey.centres.push_back(static_cast<float>(centre));
    survey.spreads.push_back(static_cast<float>(spread > 1e-12 ? spread : 1));
  }
  return survey;
}

}  // namespace brood::controller
