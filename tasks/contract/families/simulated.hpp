// The family of problems whose networks act in a user's own simulator. Only workers run that
// program, so all that a producer knows of it has come in the results of tasks.
#pragma once

#include <array>

#include "tasks/contract/problem.hpp"

namespace brood {

/// Where a study's data summary has the answer to a `SurveyPayload`.
constexpr std::string_view survey_key = "survey";

/// The settings that change no result, so that a resume may change them.
constexpr std::array simulator_limits{"max_episode_steps", "side_by_side", "simulator_timeout"};

class SimulatedProblem : public virtual Problem {
 public:
  struct EpisodeCounts {
    int candidate = 0;
    int validation = 0;
    int side_by_side = 0;  // The most that a simulator runs at once.
  };

  virtual std::string task_type() const = 0;
  virtual EpisodeCounts episode_counts() const = 0;
  /// The data of the view `episode`, from `Episodes::recording`. That may be null.
  virtual Json view_of_recording(const Json& recording) const = 0;
};

}  // namespace brood
