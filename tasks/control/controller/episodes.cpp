#include "tasks/control/controller/episodes.hpp"

#include <algorithm>

#include "tasks/contract/packing.hpp"

namespace brood::controller {
namespace {

/// Keeps a row for every `stride`th step: the observation, the action, and the return before it.
class Recorder {
 public:
  void note(const EpisodeState& episode, const Description& description, double earned) {
    constexpr std::size_t most_numbers = 10'000;
    constexpr std::size_t fewest_rows = 50;
    if (steps_++ % stride_ != 0) return;
    std::vector<float>& row = rows_.emplace_back(episode.observation);
    const std::span<const float> outputs = episode.outputs;
    if (description.choices == 0) row.insert(row.end(), outputs.begin(), outputs.end());
    for (std::size_t i = 0; description.choices > 0 && i < outputs.size(); i += description.choices)
      row.push_back(static_cast<float>(choice_among(outputs.subspan(i, description.choices))));
    row.push_back(static_cast<float>(earned));
    if (rows_.size() < std::max(most_numbers / row.size(), 2 * fewest_rows)) return;
    for (std::size_t i = 2; i < rows_.size(); i += 2) rows_[i / 2] = std::move(rows_[i]);
    rows_.resize((rows_.size() + 1) / 2);
    stride_ *= 2;
  }

  Json recording(std::int64_t seed, double earned) const {
    std::vector<float> numbers;
    for (const std::vector<float>& row : rows_)
      numbers.insert(numbers.end(), row.begin(), row.end());
    return {{"seed", seed},
            {"return", earned},
            {"steps", steps_},
            {"stride", stride_},
            {"rows", pack_numbers<float>(numbers)}};
  }

 private:
  std::vector<std::vector<float>> rows_;
  std::int64_t steps_ = 0;
  std::int64_t stride_ = 1;
};

/// One episode of a series.
struct Run {
  /// Whether the episode goes on. If so, its outputs are those for the next step.
  bool act(EpisodeState& episode, const Description& description) {
    if (episode.is_done) return false;
    const auto is_finite = [](float number) { return std::isfinite(number); };
    if (!std::ranges::all_of(episode.observation, is_finite))
      return give_up(episode, "the simulator gave an observation");
    policy(episode.observation, episode.outputs);
    if (!std::ranges::all_of(episode.outputs, is_finite))
      return give_up(episode, "the network gave an action");
    if (recorder) recorder->note(episode, description, earned);
    return true;
  }

  void take_reward(EpisodeState& episode) {
    ++steps;
    if (std::isfinite(episode.reward)) {
      earned += episode.reward;
    } else {
      give_up(episode, "the simulator gave a reward");
    }
  }

  bool give_up(EpisodeState& episode, std::string_view what) {
    error = fmt::format("{} that is NaN or infinite, at step {} of the episode with seed {}", what,
                        steps, seed);
    episode.is_done = true;
    return false;
  }

  std::size_t series;
  std::int64_t seed;
  Policy policy;
  std::optional<Recorder> recorder = {};
  double earned = 0;
  std::int64_t steps = 0;
  std::string error = {};
};

void run_side_by_side(Simulator& simulator, std::span<Run> runs, const Limits& limits,
                      std::int64_t most_steps) {
  std::vector<std::int64_t> seeds;
  for (const Run& run : runs) seeds.push_back(run.seed);
  std::vector<EpisodeState> episodes = simulator.reset(seeds);
  std::vector<std::size_t> running(runs.size());
  std::iota(running.begin(), running.end(), 0);
  for (std::int64_t step = 0; step < most_steps; ++step) {
    std::erase_if(
        running, [&](std::size_t i) { return !runs[i].act(episodes[i], simulator.description()); });
    if (running.empty()) return;
    if (step == limits.max_episode_steps) {
      simulator.fail(fmt::format(
          "never ends an episode: the one with seed {} is not done after {} steps. End episodes at "
          "a time limit, or raise --max-episode-steps",
          runs[running.front()].seed, step));
    }
    simulator.step(episodes);
    for (const std::size_t i : running) runs[i].take_reward(episodes[i]);
  }
}

}  // namespace

std::vector<Episodes> run_episodes(Simulator& simulator, const std::vector<Series>& all,
                                   const Limits& limits, std::int64_t most_steps) {
  std::vector<Run> runs;
  for (std::size_t series = 0; series < all.size(); ++series) {
    const auto& [policy, first_seed, episodes, records] = all[series];
    for (int i = 0; i < episodes; ++i) {
      runs.push_back({.series = series, .seed = first_seed + i, .policy = policy});
      if (records && i == 0) runs.back().recorder.emplace();
    }
  }
  for (std::size_t first = 0; first < runs.size(); first += limits.side_by_side) {
    const std::size_t count = std::min(limits.side_by_side, runs.size() - first);
    run_side_by_side(simulator, std::span(runs).subspan(first, count), limits, most_steps);
  }

  std::vector<Episodes> outcomes(all.size());
  for (const Run& run : runs) {
    Episodes& outcome = outcomes[run.series];
    outcome.returns.push_back(run.earned);
    outcome.steps += run.steps;
    if (outcome.error.empty()) outcome.error = run.error;
    if (run.recorder) outcome.recording = run.recorder->recording(run.seed, run.earned);
  }
  return outcomes;
}

Json plot_of(const Json& recording, const Description& description) {
  Json plot{{"kind", "episode"}, {"agents", description.agents}, {"episode", nullptr}};
  if (recording.is_null()) return plot;
  const std::size_t observations = description.observation_size();
  const std::size_t actions = description.choices > 0 ? static_cast<std::size_t>(description.agents)
                                                      : description.low.size();
  std::vector<std::vector<float>> columns(observations + actions + 1);
  for (std::size_t i = 0; const float number : unpack_numbers<float>(recording.at("rows")))
    columns[i++ % columns.size()].push_back(number);
  Json& episode = plot["episode"] = recording;
  episode.erase("rows");
  episode["has_choices"] = description.choices > 0;
  episode["observations"] = std::span(columns).first(observations);
  episode["actions"] = std::span(columns).subspan(observations, actions);
  episode["earned"] = columns.back();
  return plot;
}

}  // namespace brood::controller
