#include "tasks/control/double_pole/double_pole.hpp"
#include "tasks/control/double_pole/episode.hpp"

namespace brood::poles {
namespace {

using control::Team;

constexpr State usual_start{0, 0, 4 * degree, 0, 0, 0};
constexpr int success_steps = 100'000;
constexpr int short_steps = 1000;
constexpr int damped_steps = 100;
constexpr int start_count = 625;
constexpr int starts_for_success = 200;
constexpr int replayed_steps = 3000;

/// Of the cart's position and the long pole's angle, each followed by its velocity.
constexpr std::array start_ranges{2.16, 1.35, 3.6 * degree, 8.6 * degree};

/// Every combination of five values for those.
State varied_start(int number) {
  constexpr std::array shares{-0.9, -0.5, 0.0, 0.5, 0.9};
  State start{};
  for (std::size_t i = 0; i < start_ranges.size(); ++i, number /= 5)
    start[i] = start_ranges[i] * shares[number % 5];
  return start;
}

/// The usual one, and then some drawn from the same ranges, always alike and off that grid.
std::vector<State> training_starts(std::size_t count) {
  std::vector starts(count, usual_start);
  Random random(1);
  for (State& start : std::span(starts).subspan(1)) {
    for (std::size_t i = 0; i < start_ranges.size(); ++i)
      start[i] = start_ranges[i] * random.uniform(-1, 1);
  }
  return starts;
}

control::Wiring pole_wiring(const Json& settings) {
  const bool velocities = settings.at("velocities");
  const Json& network = settings.at("network");
  constexpr float place = 1 / 4.8;
  constexpr float angle = 1 / 0.52;
  constexpr float speed = 0.5;
  return {.input_scales = velocities ? std::vector{place, speed, angle, speed, angle, speed}
                                     : std::vector{place, angle, angle},
          .action_ranges = {{.low = -max_force, .high = max_force}},
          .recurrent = network == "auto" ? !velocities : network == "recurrent",
          .hidden = settings.at("hidden")};
}

class DoublePole : public control::ControlProblem {
 public:
  explicit DoublePole(const Json& settings)
      : ControlProblem("double_pole", pole_wiring(settings)),
        cart_{.half_lengths = {0.5, settings.at("short_pole").get<double>() / 2}},
        damping_(settings.at("fitness") == "damping"),
        starts_(training_starts(settings.at("trials"))) {
    if (damping_ && starts_.size() > 1)
      throw SettingError("trials", "must be 1 with the damping fitness, which has its own starts");
  }

  Outcome evaluate(const Team& team) const override {
    if (starts_.size() > 1) return evaluate_from_all_starts(team);
    Episode episode(cart_, wiring(), team, usual_start);
    if (!damping_) {
      episode.lasts(success_steps);
      return {.fitness = episode.steps(), .metrics = {{"steps", episode.steps()}}};
    }
    const double damping = damping_of(episode);
    Outcome outcome{.fitness = damping, .metrics = {{"damping", damping}}};
    const int starts =
        episode.steps() == short_steps ? balanced_starts(team, starts_for_success) : 0;
    if (starts >= starts_for_success) {
      outcome.metrics["balanced_starts"] = starts;
      if (episode.lasts(success_steps)) outcome.fitness = success_steps;
    }
    outcome.metrics["steps"] = episode.steps();
    return outcome;
  }

  Json test_metrics(const Genome& genome, const DataFiles&) const override {
    if (damping_) return nullptr;  // There the search has seen them.
    return {{"starts", start_count},
            {"balanced_starts", balanced_starts(Team::from(genome, wiring()))}};
  }

  Json replay(const Team& team, std::int64_t from) const override {
    Episode episode(cart_, wiring(), team, usual_start);
    Json frames = Json::array();
    int step = 0;
    for (bool stands = true;; stands = episode.step(), ++step) {
      if (step >= from && step <= from + replayed_steps)
        frames.emplace_back(episode.state()).push_back(episode.last_force());
      if (!stands || step == success_steps) break;
    }
    if (frames.empty()) throw Misuse("from must be at most {}, the run's last step", step);
    return {{"kind", "poles"},
            {"step_seconds", Cart::step_seconds},
            {"track_end", Cart::track_end},
            {"lengths", {2 * cart_.half_lengths[0], 2 * cart_.half_lengths[1]}},
            {"fell", Cart::has_failed(frames.back().get<State>())},
            {"from", from},
            {"last_step", step},
            {"frames", frames}};
  }

  std::string signals() const override {
    return fmt::format(
        "observation: the cart's position in m, and the long and the short pole's angles in "
        "rad{}.\n"
        "action: the force in N for the next 0.02 s. The simulation makes it at least 10/256 N in "
        "size.\n",
        wiring().input_scales.size() == 3 ? "" : ", each followed by its velocity");
  }

 private:
  Outcome evaluate_from_all_starts(const Team& team) const {
    double steps = 0;
    int balanced = 0;
    for (const State& start : starts_) {
      Episode episode(cart_, wiring(), team, start);
      balanced += episode.lasts(short_steps) ? 1 : 0;
      steps += episode.steps();
    }
    return {.fitness = steps / static_cast<double>(starts_.size()),
            .metrics = {{"starts", starts_.size()}, {"balanced_starts", balanced}}};
  }

  /// Gruau's fitness, which a network cannot earn by shaking the cart.
  static double damping_of(Episode& episode) {
    std::array<double, damped_steps> unrest{};
    while (episode.steps() < short_steps && episode.step()) {
      double& sum = unrest[episode.steps() % damped_steps] = 0;
      for (const Variable i : {position, velocity, long_angle, long_rate})
        sum += std::abs(episode.state()[i]);
    }
    const double calm =
        episode.steps() < damped_steps ? 0 : 0.75 / std::reduce(unrest.begin(), unrest.end());
    return 0.1 * episode.steps() / short_steps + 0.9 * calm;
  }

  /// It gives up once it is well behind the pace for `wanted`, as most networks soon are.
  int balanced_starts(const Team& team, int wanted = 0) const {
    constexpr int stride = 387;  // Mixes easy starts with hard ones, and meets each once.
    constexpr int slack = 4;
    int balanced = 0;
    for (int tried = 0; tried < start_count && balanced + slack >= wanted * tried / start_count;
         ++tried) {
      const State start = varied_start(tried * stride % start_count);
      balanced += Episode(cart_, wiring(), team, start).lasts(short_steps) ? 1 : 0;
    }
    return balanced;
  }

  Cart cart_;
  bool damping_;
  std::vector<State> starts_;
};

}  // namespace

ProblemKind problem_kind() {
  return {
      .name = "double_pole",
      .help = "Evolves a network that balances two poles on a cart. Success is fitness 100000.",
      .settings = {Setting::flag("velocities", true, "Whether the network sees them."),
                   Setting::choice("fitness", {"steps", "damping"},
                                   "The steps that it lasts, or also how calmly it ends them."),
                   Setting::integer("trials", 1, 1, 5000,
                                    "Its starts: the usual one, and then scattered ones. With "
                                    "several, the fitness is the mean of up to 1000 steps."),
                   Setting::real("short_pole", 0.1, 0.05, 1, "Its length in metres."),
                   Setting::choice("network", {"auto", "feed_forward", "recurrent"},
                                   "auto is recurrent without velocities."),
                   Setting::integer("hidden", 5, 1, control::max_hidden, "Its neurons, at first.")},
      .make = [](const Json& settings, const Json&) -> std::unique_ptr<Problem> {
        return std::make_unique<DoublePole>(settings);
      },
      .algorithm = [](const Json&) { return std::string("esp"); },
      .algorithm_defaults = {{"sigma", 1}, {"first_sigma", 3}},
      .export_file = "controller.onnx",
      .has_teams = true,
      .views = {"replay"}};
}

}  // namespace brood::poles
