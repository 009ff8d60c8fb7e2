// The lines that brood and a simulator exchange. docs/control.md describes them.
#pragma once

#include <span>

#include "common/json.hpp"
#include "tasks/contract/coevolution/wiring.hpp"

namespace brood::controller {

constexpr std::string_view describe_request = "{\"describe\":true}\n";

/// What a simulator is like.
struct Description {
  /// Takes the simulator's answer. Like all readers here, it throws an `Error` with the fault.
  static Description read(std::string_view answer);
  /// A simulator of several agents may have described all agents together. Its answer to a reset
  /// tells, and this then makes the description one of each agent.
  void settle_agents(std::string_view reset_answer);
  bool operator==(const Description&) const = default;

  /// Of each agent's network.
  int outputs() const { return choices > 0 ? choices : static_cast<int>(low.size()) / agents; }
  // Of all agents together.
  std::size_t observation_size() const { return static_cast<std::size_t>(observations) * agents; }
  std::size_t output_size() const { return static_cast<std::size_t>(outputs()) * agents; }
  /// As in `"cart", with 4 observations and 2 choices`.
  std::string text() const;

  std::string name = {};
  int agents = 1;
  int observations = 0;  // Of each agent.
  int choices = 0;       // Of each agent. 0 if actions are numbers.
  // For each number of each agent's action.
  std::vector<float> low = {};
  std::vector<float> high = {};
  NLOHMANN_DEFINE_TYPE_INTRUSIVE(Description, name, agents, observations, choices, low, high)
};

/// One of the episodes that run side by side, as the simulator's last answer left it.
struct EpisodeState {
  std::vector<float> observation = {};  // What is no finite number is NaN here, as is a reward.
  double reward = 0;
  bool is_done = false;
  std::vector<float> outputs = {};  // Of its network, for the next step.
};

/// The index of the highest score.
int choice_among(std::span<const float> scores);

std::string reset_request(std::span<const std::int64_t> seeds);
std::string step_request(const Description& description, std::span<const EpisodeState> episodes);

/// These two leave the episodes that are done as they are.
void read_reset(std::string_view answer, const Description& description,
                std::span<EpisodeState> episodes);
void read_step(std::string_view answer, const Description& description,
               std::span<EpisodeState> episodes);

}  // namespace brood::controller
