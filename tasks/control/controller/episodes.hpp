// Runs episodes side by side in a simulator.
#pragma once

#include "tasks/contract/episodes_task.hpp"
#include "tasks/control/controller/simulator.hpp"

namespace brood::controller {

/// From an observation to a network's outputs. Each episode gets a copy, which holds its state.
using Policy = std::function<void(std::span<const float> observation, std::span<float> outputs)>;

/// The settings of `simulator_limits`.
struct Limits {
  int max_episode_steps = 0;
  std::size_t side_by_side = 0;
  double simulator_timeout = 0;
  NLOHMANN_DEFINE_TYPE_INTRUSIVE(Limits, max_episode_steps, side_by_side, simulator_timeout)
};

/// Episodes of one policy, with consecutive seeds.
struct Series {
  Policy policy;
  std::int64_t first_seed = 0;
  int episodes = 0;
  bool records = false;  // Whether its first episode is recorded.
};

/// A number that is not finite is the error of its series alone. An episode that runs past the
/// limit is the simulator's fault and throws, unless it is cut after `most_steps`.
std::vector<Episodes> run_episodes(Simulator& simulator, const std::vector<Series>& all,
                                   const Limits& limits, std::int64_t most_steps = INT64_MAX);

/// The data of the view `episode`.
Json plot_of(const Json& recording, const Description& description);

}  // namespace brood::controller
