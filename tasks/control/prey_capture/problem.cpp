#include <algorithm>

#include "tasks/control/prey_capture/chase.hpp"
#include "tasks/control/prey_capture/prey_capture.hpp"

namespace brood::prey {
namespace {

using control::Team;

constexpr std::size_t usual_start_count = 9;
constexpr std::size_t unseen_start_count = 1000;
constexpr double success_bonus = 1000;
/// More than any chase scores, so that mastering one pace outranks all progress on it.
constexpr double pace_bonus = 30;

/// The thesis's nine, and then every other cell without a predator, always in the same disorder.
std::vector<Cell> all_starts() {
  std::vector<Cell> usual;
  std::vector<Cell> others;
  const auto is_usual = [](int place) { return place == 16 || place == 50 || place == 82; };
  for (int y = 0; y < side; ++y) {
    for (int x = y == 0 ? start_of_predator(control::max_agents)[0] : 0; x < side; ++x)
      (is_usual(x) && is_usual(y) ? usual : others).push_back({x, y});
  }
  Random(1).shuffle(others);
  usual.insert(usual.end(), others.begin(), others.end());
  return usual;
}

class PreyCapture : public control::ControlProblem {
 public:
  explicit PreyCapture(const Json& settings)
      : ControlProblem("prey_capture", {.input_scales = {2.0F / side, 2.0F / side},
                                        .outputs = steps.size(),
                                        .recurrent = settings.at("network") == "recurrent",
                                        .agents = settings.at("predators"),
                                        .hidden = settings.at("hidden")}),
        paces_(settings.at("incremental") ? std::vector{3, 6, 8, 10} : std::vector{10}),
        episodes_(settings.at("trials")) {}

  /// A team meets a faster prey only once it always catches the slower one.
  Outcome evaluate(const Team& team) const override {
    std::vector<Chase> chases(episodes_);
    double fitness = 0;
    for (auto pace = paces_.begin();; ++pace, fitness += pace_bonus) {
      Hunt{.wiring = wiring(), .team = team, .pace = *pace}.run(std::span(starts_).first(episodes_),
                                                                chases);
      const auto catches = std::ranges::count_if(chases, &Chase::caught);
      const bool mastered = catches == std::ssize(chases);
      if (mastered && pace + 1 != paces_.end()) continue;
      double score = 0;
      for (const Chase& chase : chases) score += chase.score() / static_cast<double>(episodes_);
      return {.fitness = score + (mastered ? success_bonus : fitness),
              .metrics = {{"score", score}, {"catches", catches}, {"prey_speed", *pace / 10.0}}};
    }
  }

  Json test_metrics(const Genome& genome, const DataFiles&) const override {
    std::vector<Chase> chases(unseen_start_count);
    const Team team = Team::from(genome, wiring());
    Hunt{.wiring = wiring(), .team = team}.run(std::span(starts_).last(chases.size()), chases);
    const auto catches = static_cast<double>(std::ranges::count_if(chases, &Chase::caught));
    return {{"starts", chases.size()}, {"catch_rate", catches / unseen_start_count}};
  }

  Json replay(const Team& team, std::int64_t /*from*/) const override {
    std::vector<Chase> chases(usual_start_count);
    const int pace =
        static_cast<int>(std::lround(10 * evaluate(team).metrics["prey_speed"].get<double>()));
    Hunt{.wiring = wiring(), .team = team, .pace = pace, .records = true}.run(
        std::span(starts_).first(chases.size()), chases);
    Json episodes = Json::array();
    for (const Chase& chase : chases)
      episodes.push_back({{"caught", chase.caught}, {"frames", chase.frames}});
    return {{"kind", "chase"}, {"side", side}, {"trials", episodes}};
  }

  std::string signals() const override {
    return "observation: for each predator, the cells east and north to the prey, from -50 to 49.\n"
           "action: for each predator, scores for north, east, south, west and stay. The largest "
           "counts.\n";
  }

 private:
  std::vector<int> paces_;
  std::size_t episodes_;
  std::vector<Cell> starts_ = all_starts();
};

}  // namespace

ProblemKind problem_kind() {
  return {
      .name = "prey_capture",
      .help = "Evolves predators that corner a fleeing prey. Success is fitness 1000 or more.",
      .settings = {Setting::integer("predators", 3, 1, control::max_agents, "Each has a network."),
                   Setting::integer("hidden", 10, 1, control::max_hidden, "Its neurons, at first."),
                   Setting::choice("network", {"feed_forward", "recurrent"}, "Its kind."),
                   Setting::integer("trials", usual_start_count, usual_start_count, 5000,
                                    "The prey's starts: the usual nine, and then scattered ones."),
                   Setting::flag("incremental", false,
                                 "Whether a team must first catch slower prey.")},
      .make = [](const Json& settings, const Json&) -> std::unique_ptr<Problem> {
        return std::make_unique<PreyCapture>(settings);
      },
      .algorithm = [](const Json&) { return std::string("multi_agent_esp"); },
      .algorithm_defaults =
          {{"neurons", 100}, {"trials", 2}, {"patience", 200}, {"sigma", 1}, {"first_sigma", 3}},
      .export_file = "controller.onnx",
      .has_teams = true,
      .views = {"replay"}};
}

}  // namespace brood::prey
