// The payloads and the results of the tasks of a `SimulatedProblem`.
#pragma once

#include "tasks/contract/problem.hpp"

namespace brood {

// Episodes have consecutive seeds. The three ranges never meet, and all fit a signed 32-bit number.
constexpr std::int64_t first_test_seed = 1;
constexpr std::int64_t first_validation_seed = 1'000'000'001;
constexpr std::int64_t first_training_seed = 1'100'000'000;
constexpr std::int64_t training_seeds = 1'000'000'000;

constexpr int test_episodes = 100;

/// Asks what a simulator's observations and actions are like. The answer has the `steps` that it
/// took, and the rest of it is the problem's own.
struct SurveyPayload {
  static bool is_one(const Json& payload) { return payload.contains("most_steps"); }

  Json settings;
  std::uint64_t seed = 0;
  std::int64_t most_steps = 0;
  NLOHMANN_DEFINE_TYPE_INTRUSIVE(SurveyPayload, settings, seed, most_steps)
};

/// An evaluator refuses it unless its own simulator is the one of the survey.
struct EpisodesPayload {
  struct Entry {
    Genome genome;
    std::int64_t first_seed = 0;
    int episodes = 0;
    /// The champion's returns on the same seeds. A genome that falls clearly behind stops early.
    std::vector<double> to_beat = {};
    bool records = false;  // Whether its first episode is recorded.
    NLOHMANN_DEFINE_TYPE_INTRUSIVE(Entry, genome, first_seed, episodes, to_beat, records)
  };

  Json settings;
  Json survey;
  std::vector<Entry> entries = {};
  NLOHMANN_DEFINE_TYPE_INTRUSIVE(EpisodesPayload, settings, survey, entries)
};

/// The mean of some returns, and its standard error, which is 0 for a single return.
struct MeanReturn {
  static MeanReturn of(std::span<const double> returns);

  double mean = 0;
  double error = 0;
};

/// How one genome has fared.
struct Episodes {
  /// Its fitness is the mean return. From eight episodes on, `low` and `high` among the metrics are
  /// a 95% interval of that mean.
  Outcome outcome() const;

  std::vector<double> returns = {};
  std::int64_t steps = 0;
  std::string error = {};  // Why the returns do not count. Empty if they do.
  Json recording = nullptr;
  NLOHMANN_DEFINE_TYPE_INTRUSIVE(Episodes, returns, steps, error, recording)
};

struct EpisodesResult {
  std::vector<Episodes> outcomes = {};
  double seconds = 0;  // That the evaluator spent.
  NLOHMANN_DEFINE_TYPE_INTRUSIVE(EpisodesResult, outcomes, seconds)
};

/// A sentence on the metrics of the test seeds.
std::string describe_test_return(const Json& metrics);

}  // namespace brood
