#include "tasks/contract/families/simulated.hpp"
#include "tasks/control/control.hpp"
#include "tasks/control/controller/controller.hpp"
#include "tasks/control/controller/networks.hpp"

namespace brood::controller {
namespace {

constexpr int usual_hidden = 8;

/// Before the survey, a problem is made only to check its settings and to see which algorithms
/// suit it. The smallest simulator does for that.
Survey survey_in(const Json& data_summary) {
  if (data_summary.contains(survey_key)) return data_summary.at(survey_key).get<Survey>();
  return {.description = {.observations = 1, .choices = 1}, .centres = {0}, .spreads = {1}};
}

/// In trials, ReLUs were far better at switching between ways of acting, and tanh at choices.
nn::Activation activation_for(const Json& settings, const Description& description) {
  const std::string activation = settings.at("activation");
  const bool is_recurrent = settings.at("network") == "recurrent";
  if (is_recurrent && activation == "relu")
    throw SettingError("activation",
                       "must be tanh for a recurrent network, whose state would grow without end");
  const bool suits_relu = !is_recurrent && description.choices == 0;
  return activation == "relu" || (activation == "auto" && suits_relu) ? nn::Activation::relu
                                                                      : nn::Activation::tanh;
}

class Controller : public control::TeamProblem, public SimulatedProblem {
 public:
  Controller(const Json& settings, const Survey& survey)
      : TeamProblem(std::string(problem_name), wiring_for(settings, survey)),
        description_(survey.description),
        limits_(settings.get<Limits>()),
        workers_(settings.at("workers")),
        counts_{.candidate = settings.at("episodes"),
                .validation = settings.at("validation_episodes"),
                .side_by_side = settings.at("side_by_side")} {}

  std::string task_type() const override {
    return fmt::format("{}{}{}", problem_name, workers_.empty() ? "" : ":", workers_);
  }
  EpisodeCounts episode_counts() const override { return counts_; }
  Json view_of_recording(const Json& recording) const override {
    return plot_of(recording, description_);
  }
  /// Weights as large as a random genome's leave a strategy on a plateau.
  Point fresh_point(Random& random) const override {
    Point point(dimensions());
    random.add_noise(point, 0.25);
    return point;
  }
  /// A worker runs the test, and the study stores its figures.
  Json test_metrics(const Genome&, const DataFiles&) const override { return nullptr; }

  std::optional<nn::Model> model_of(const Genome& genome, const DataFiles& data) const override {
    std::optional<nn::Model> model = TeamProblem::model_of(genome, data);
    if (model) model->description.update({{"simulator", description_}, {"limits", limits_}});
    return model;
  }

 private:
  std::string signals() const override {
    const std::string_view order = description_.agents > 1 ? ", one agent's after another's" : "";
    return fmt::format(
        "The simulator is {}.\nobservation: as the simulator gives it{}.\naction: {}{}.\n",
        description_.text(), order,
        description_.choices > 0 ? "a score for each choice, of which the largest counts"
                                 : "in the simulator's units",
        order);
  }

  Description description_;
  Limits limits_;
  std::string workers_;
  EpisodeCounts counts_;
};

}  // namespace

control::Wiring wiring_for(const Json& settings, const Survey& survey) {
  const Description& description = survey.description;
  control::Wiring wiring{.input_scales = {},
                         .input_centres = survey.centres,
                         .outputs = description.outputs(),
                         .activation = activation_for(settings, description),
                         .recurrent = settings.at("network") == "recurrent",
                         .agents = description.agents,
                         .hidden = settings.at("hidden")};
  // A tanh that starts out nearly linear learns faster.
  const float gain = wiring.activation == nn::Activation::relu ? 1.5F : 0.6F;
  for (const float spread : survey.spreads) wiring.input_scales.push_back(gain / spread);
  for (std::size_t i = 0; i < description.low.size(); ++i)
    wiring.action_ranges.push_back({.low = description.low[i], .high = description.high[i]});
  if (wiring.fewest_neurons() > control::max_hidden)
    throw Misuse("a recurrent network has at most {} outputs", control::max_hidden);
  if (wiring.hidden == 0)
    wiring.hidden = std::min(std::max(usual_hidden, wiring.outputs), control::max_hidden);
  return wiring;
}

ProblemKind problem_kind() {
  return {
      .name = std::string(problem_name),
      .help = "Evolves a network that acts in your own program, which workers get as --simulator.",
      .settings =
          {Setting::choice("network", {"feed_forward", "recurrent"},
                           "A recurrent one remembers, for a state that is partly hidden."),
           Setting::choice("activation", {"auto", "tanh", "relu"},
                           "auto is relu if a feed-forward network gives numbers, and else tanh."),
           Setting::integer("hidden", 0, 0, control::max_hidden,
                            fmt::format("Each agent's neurons, at first. 0 is {}, or one for each "
                                        "output if those are more.",
                                        usual_hidden)),
           Setting::integer("episodes", 1, 1, 1000, "Of each candidate."),
           Setting::integer("validation_episodes", 40, 1, 10'000, "That confirm a champion."),
           Setting::integer("side_by_side", 100, 1, 10'000,
                            "The most episodes that a simulator runs at once."),
           Setting::integer("max_episode_steps", 10'000, 1, 1e9,
                            "A longer episode is taken for one that never ends."),
           Setting::real("simulator_timeout", 20, 0.01, 1e6,
                         "The seconds that a simulator may take to start, and for each answer."),
           Setting::text("workers", "", 0, 60,
                         "For a router with several simulators: only workers of the type "
                         "controller:NAME serve a study that has this NAME.")},
      .make = [](const Json& settings, const Json& data_summary) -> std::unique_ptr<Problem> {
        return std::make_unique<Controller>(settings, survey_in(data_summary));
      },
      .algorithm = [](const Json&) { return std::string("cma_es"); },
      .algorithm_defaults = {{"members", 32},
                             {"sigma", 0.3},
                             {"first_sigma", 0.5},
                             {"mean_rate", 0.5},
                             {"overlap", true}},
      .fitness_split = "validation",
      .export_file = "controller.c",
      .views = {"episode"}};
}

}  // namespace brood::controller
