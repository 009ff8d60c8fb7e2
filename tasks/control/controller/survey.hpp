// What a study learns of a simulator before it searches: its description, and how large its
// observations are. Networks then see numbers of about one, whatever the simulator's units.
#pragma once

#include "tasks/control/controller/episodes.hpp"

namespace brood::controller {

struct Survey {
  /// From episodes of random actions.
  static Survey of(Simulator& simulator, const SurveyPayload& payload);

  Description description;
  // For each of one agent's observations: what counts as its zero, and its usual distance from
  // that.
  std::vector<float> centres = {};
  std::vector<float> spreads = {};
  std::int64_t steps = 0;
  NLOHMANN_DEFINE_TYPE_INTRUSIVE(Survey, description, centres, spreads, steps)
};

}  // namespace brood::controller
