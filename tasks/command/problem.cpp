#include "common/wire.hpp"
#include "tasks/command/command.hpp"
#include "tasks/command/trials_file.hpp"
#include "tasks/contract/families/tunable.hpp"

namespace brood::command {
namespace {

constexpr std::size_t max_dimensions = 10'000;

/// The space is the unit cube, mirrored at each wall, so that a strategy needs no bounds.
double folded(double coordinate) { return std::abs(std::remainder(coordinate, 2.0)); }

class Parameters : public TunableProblem {
 public:
  explicit Parameters(const Json& settings)
      : type_(wire::checked_name(settings.at("type"), "type")),
        is_noisy_(settings.at("noisy")),
        is_deterministic_(settings.at("deterministic")),
        judge_(settings) {
    std::size_t values = 0;
    for (const auto& [name, declaration] : settings.at("parameters").items()) {
      const Parameter& added = parameters_.emplace_back(Parameter::declared(name, declaration));
      values += added.size.value_or(1);
      if (values > max_dimensions)
        throw Misuse("the parameters may have up to {} values in all", max_dimensions);
      for (std::size_t i = 0; !added.fixed && i < added.size.value_or(1); ++i) {
        elements_.push_back({.parameter = parameters_.size() - 1, .index = i});
        axes_.push_back(added.axis());
      }
    }
    if (parameters_.empty()) {
      throw Misuse(R"(the problem command needs "parameters", such as )"
                   R"({{"gain": {{"type": "real", "min": 0, "max": 1}}}})");
    }
    if (axes_.empty()) throw Misuse("every parameter is fixed, so there is nothing to search");
    if (is_noisy_ && is_deterministic_) throw SettingError("deterministic", "contradicts noisy");
  }

  std::size_t dimensions() const override { return axes_.size(); }
  double widest_noise() const override { return 1.0 / 3; }

  Point random_point(Random& random) const override {
    Point point(axes_.size());
    for (double& place : point) place = random.uniform();
    return point;
  }

  /// Near an end of a range, half of the noise would only be folded back.
  Point fresh_point(Random& random) const override {
    Point point = random_point(random);
    for (double& place : point) place = std::lerp(0.1, 0.9, place);
    return point;
  }

  Point first_point(Random& random) const override {
    Point point = fresh_point(random);
    for (std::size_t i = 0; i < elements_.size(); ++i) {
      const auto [parameter, index] = element(i);
      if (parameter.start)
        point[i] =
            parameter.place_of(parameter.size ? parameter.start->at(index) : *parameter.start);
    }
    return point;
  }

  Genome genome_at(std::span<const double> point) const override {
    Genome genome = Genome::object();
    for (const Parameter& parameter : parameters_) {
      if (parameter.fixed) genome[parameter.name] = *parameter.fixed;
    }
    for (std::size_t i = 0; i < elements_.size(); ++i)
      value_in(genome, i) = value_on(i, folded(point[i]));
    return genome;
  }

  Point point_of(const Genome& genome) const override {
    Point point;
    for (std::size_t i = 0; i < elements_.size(); ++i)
      point.push_back(element(i).first.place_of(value_in(genome, i)));
    return point;
  }

  const Axes& axes() const override { return axes_; }
  bool is_noisy() const override { return is_noisy_; }
  bool is_deterministic() const override { return is_deterministic_; }
  Json value_on(std::size_t axis, double place) const override {
    return element(axis).first.value_at(place);
  }

  std::optional<Genome> start() const override {
    if (std::ranges::none_of(parameters_,
                             [](const Parameter& one) { return one.start.has_value(); }))
      return std::nullopt;
    Genome genome = genome_at(Point(axes_.size(), 0.5));
    for (const Parameter& parameter : parameters_) {
      if (parameter.start && !parameter.fixed) genome[parameter.name] = *parameter.start;
    }
    return std::make_optional(genome);
  }

  Genome completed(const Json& given) const override {
    if (!given.is_object()) throw Misuse("parameters must be a JSON object");
    Genome genome = Genome::object();
    for (const auto& [name, value] : given.items())
      genome[name] = find_kind(parameters_, name, "parameter").accepted(value, name);
    for (const Parameter& parameter : parameters_) {
      const std::optional<Json>& usual = parameter.fixed ? parameter.fixed : parameter.start;
      if (usual) genome.emplace(parameter.name, *usual);
      if (!genome.contains(parameter.name))
        throw Misuse("{} is missing, and has no start", parameter.name);
      if (parameter.fixed && genome[parameter.name] != *parameter.fixed)
        throw Misuse("{} is fixed at {:.60}", parameter.name, to_text(*parameter.fixed));
    }
    return genome;
  }

  /// It counts as an odometer does.
  std::optional<Genome> genome_after(const Genome& genome) const override {
    Genome next = genome;
    bool carries = true;
    for (std::size_t i = 0; i < elements_.size(); ++i) {
      const Parameter& parameter = element(i).first;
      if (parameter.type == Parameter::Type::real) return std::nullopt;
      if (!carries) continue;
      Json& value = value_in(next, i);
      if (parameter.type == Parameter::Type::integer) {
        carries = value == parameter.high;
        value = carries ? std::llround(parameter.low) : value.get<std::int64_t>() + 1;
      } else {
        const Json::array_t& choices = parameter.choices;
        auto later = std::ranges::find(choices, value) + 1;
        while (later != choices.end() && std::ranges::find(choices, *later) != later)
          ++later;  // Listed twice.
        carries = later == choices.end();
        value = carries ? choices.front() : *later;
      }
    }
    return std::make_optional(next);
  }

  /// Each range is halved in turn, and a choice is made at once.
  Genome decide(const Choose& choose, Random& random) const override {
    Point point(axes_.size());
    double width = 1;
    for (int round = 0; round < 10; ++round) {
      width /= 2;
      for (std::size_t i = 0; i < axes_.size(); ++i) {
        const std::vector<double>& choices = axes_[i].choices;
        if (choices.empty()) point[i] += width * static_cast<double>(choose(2));
        if (!choices.empty() && round == 0) point[i] = choices[choose(choices.size())];
      }
    }
    for (std::size_t i = 0; i < axes_.size(); ++i)
      point[i] += axes_[i].choices.empty() ? random.uniform(0, width) : 0;
    return genome_at(point);
  }

  std::vector<std::string> objectives() const override {
    std::vector<std::string> names = judge_.metrics();
    names.resize(judge_.objectives().size());
    return names;
  }
  std::vector<std::string> needed_metrics() const override { return judge_.metrics(); }
  std::vector<double> scores_of(const Outcome& outcome) const override {
    std::vector<double> scores;
    for (const Judge::Objective& objective : judge_.objectives())
      scores.push_back(objective.score_of(outcome.metrics.at(objective.metric)));
    return scores;
  }
  double value_of(double fitness) const override {
    return judge_.objectives().front().score_of(fitness);
  }
  Outcome judged(const Json& metrics) const override { return judge_.of_metrics(metrics); }
  std::vector<GivenTrial> read_trials(const fs::path& file) const override {
    return read_trials_file(file, parameters_, judge_);
  }

  std::string task_type() const override { return type_; }
  Outcome outcome_of(std::string_view result) const override { return judge_.of_result(result); }
  Outcome outcome_of_entry(const Json& entry) const override { return judge_.of_entry(entry); }

  Json parameters(const std::vector<Genome>& genomes, std::size_t first,
                  std::size_t count) const override {
    std::vector<std::size_t> plotted(axes_.size());
    std::iota(plotted.begin(), plotted.end(), 0);
    // So that a long vector crowds no other parameter off the first page.
    std::ranges::stable_sort(plotted, {}, [&](std::size_t axis) { return elements_[axis].index; });
    plotted.erase(plotted.begin(),
                  plotted.begin() + static_cast<std::ptrdiff_t>(std::min(plotted.size(), first)));
    plotted.resize(std::min(plotted.size(), count));
    std::ranges::sort(plotted);

    Json columns = Json::array();
    for (const std::size_t axis : plotted) {
      const auto [parameter, index] = element(axis);
      Json values = Json::array();
      for (const Genome& genome : genomes) values.push_back(value_in(genome, axis));
      columns.push_back({{"name", parameter.name_of(index)},
                         {"axis", axis},
                         {"log", parameter.logarithmic},
                         {"choices", parameter.choices},
                         {"values", std::move(values)}});
    }
    return columns;
  }

 private:
  struct Element {
    std::size_t parameter = 0;
    std::size_t index = 0;  // In a vector.
  };

  std::pair<const Parameter&, std::size_t> element(std::size_t axis) const {
    return {parameters_[elements_[axis].parameter], elements_[axis].index};
  }

  template <class MaybeConstant>
  MaybeConstant& value_in(MaybeConstant& genome, std::size_t axis) const {
    const auto [parameter, index] = element(axis);
    return parameter.size ? genome[parameter.name][index] : genome[parameter.name];
  }

  double mutated(std::size_t coordinate, double value, Random& random) const override {
    const Parameter& parameter = element(coordinate).first;
    if (parameter.type == Parameter::Type::choice) return random.uniform();
    const double finest = parameter.type == Parameter::Type::integer
                              ? 1 / (parameter.high - parameter.low + 1)
                              : 0.001;
    return value + random.normal() * random.log_uniform(finest, 0.5);
  }

  std::string type_;
  bool is_noisy_;
  bool is_deterministic_;
  Judge judge_;
  std::vector<Parameter> parameters_;
  std::vector<Element> elements_;  // By axis.
  Axes axes_;
};

}  // namespace

ProblemKind problem_kind() {
  return {
      .name = "command",
      .help = "Finds the parameters for which a program of yours gives the best value.",
      .settings =
          {Setting::object("parameters",
                           R"(By name, each like {"type": "real", "min": 0, "max": 1}. )"
                           "The other types are integer, choice, flag and vector."),
           Setting::choice("goal", {"maximise", "minimise", "maximize", "minimize"},
                           "What to do with the program's value."),
           Setting::text("type", "command", 1, wire::max_name_bytes,
                         "The TYPE of its tasks, for --run TYPE=COMMAND."),
           Setting::flag("noisy", false,
                         "The same parameters may give another value, or fail by chance. The "
                         "result is then a recommendation."),
           Setting::flag("deterministic", false,
                         "The same parameters always give the same value, so none are run twice."),
           Setting::text("metric", "", 0, 200,
                         "The key of a result that gives the fitness. By default it is value, or "
                         "the first objective."),
           Setting::object(
               "objectives",
               R"(Several metrics to improve, such as {"speed": "maximise", "energy": "minimise"}.)"),
           Setting::object(
               "constraints",
               R"(A trial fails unless its metrics are within these, such as {"falls": {"max": 0}}.)")},
      .make = [](const Json& settings, const Json&) -> std::unique_ptr<Problem> {
        return std::make_unique<Parameters>(settings);
      },
      .algorithm = [](const Json& settings) -> std::string {
        return settings.at("noisy") == true || !settings.at("objectives").empty() ? "bayesian"
                                                                                  : "cma_es";
      },
      .algorithm_defaults = {{"max_mutations", 3}}};
}

}  // namespace brood::command
