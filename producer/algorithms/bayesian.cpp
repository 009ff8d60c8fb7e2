// Bayesian optimisation for few, dear trials. As in TuRBO (Eriksson and others, 2019) it searches a
// trust region around the best that it knows, which begins at the start. Several objectives are
// weighed anew for each trial, as in ParEGO (Knowles, 2006).
#include "producer/algorithms/algorithm.hpp"
#include "producer/tuning/trials.hpp"

namespace brood::producer {
namespace {

/// So many are drawn around the start before a model is worth fitting.
constexpr std::size_t first_trials = 8;
/// The trust region's size, as a share of each range. Under noise it never shrinks, as closer
/// trials would differ by less than the noise.
constexpr double region = 0.15;
constexpr int candidates = 100;
/// How many deviations of doubt count in a point's favour.
constexpr double optimism = 2;
/// What a certain fall counts against it, in deviations of the scores.
constexpr double fall_price = 4;
constexpr std::size_t most_in_flight = 50;

class Bayesian : public Algorithm {
 public:
  Bayesian(const Json& /*settings*/, const Problem& problem)
      : problem_(problem_as<TunableProblem>(problem, "bayesian", "a user's parameters")),
        trials_(problem_) {
    require_few_axes(problem_, "bayesian");
  }

  std::optional<Candidate> ask(Random& random) override {
    const bool has_model = trials_.size() >= first_trials && trials_.any_succeeded();
    Candidate candidate{
        .genome = problem_.genome_at(has_model ? proposed(random) : near_start(random)),
        .origin = has_model ? Origin::model : Origin::sample,
        .ticket = ++last_ticket_};
    in_flight_[candidate.ticket] = problem_.point_of(candidate.genome.tree());
    return candidate;
  }

  void tell(IndividualId, Candidate candidate, std::optional<double>, Random&) override {
    in_flight_.erase(candidate.ticket);
  }
  void observe(IndividualId id, const Genome& genome, const Outcome& outcome) override {
    trials_.note(id, genome, outcome);
  }

  Json save() const override { return {{"last_ticket", last_ticket_}, {"in_flight", in_flight_}}; }
  void restore(const Json& state, const Lookup&) override {
    last_ticket_ = state.at("last_ticket");
    state.at("in_flight").get_to(in_flight_);
  }

 private:
  /// For as long as all trials fail, it goes further and further out.
  Point near_start(Random& random) const {
    const std::optional<Genome> start = problem_.start();
    const double failures = trials_.any_succeeded() ? 0 : static_cast<double>(trials_.size());
    const double deviation = (start ? region : 0.25) + 0.02 * std::max(0.0, failures - 2);
    if (deviation > 0.4) return problem_.random_point(random);
    Point centre = start ? problem_.point_of(*start) : Point(problem_.dimensions(), 0.5);
    // Under noise the study has tried the start itself.
    if (start && last_ticket_ == 0 && !problem_.is_noisy()) return centre;
    return near(centre, deviation, problem_.axes(), random);
  }

  Point proposed(Random& random) const {
    std::vector<double> weights(problem_.objectives().size());
    for (double& weight : weights) weight = -std::log1p(-random.uniform());
    Surrogate model(problem_.axes(), trials_.observations(weights), problem_.is_noisy());
    const Point centre = best_guess(model, random);
    std::vector<Point> out;
    for (const Point& point :
         in_flight_ | std::views::values | std::views::reverse | std::views::take(most_in_flight))
      out.push_back(point);
    model.assume(out);

    const double to_beat = model.at({centre}).front().score;
    const auto promise = [&](const Forecast& forecast) {
      const double gain = forecast.score + optimism * forecast.score_deviation - to_beat;
      return std::lerp(gain, -fall_price * model.spread(), forecast.risk);
    };
    // Exact scores tell of any distance, so then the region has all sizes in turn.
    const double size = problem_.is_noisy() ? region : random.log_uniform(0.01, 0.4);
    std::vector<Point> points(candidates);
    for (Point& point : points) point = near(centre, size, problem_.axes(), random);
    const Point best = model.best_of(points, promise);
    return problem_.is_noisy() ? best : model.climb(best, promise, centre, size, random);
  }

  const TunableProblem& problem_;
  Trials trials_;
  std::map<std::int64_t, Point> in_flight_;  // By ticket.
  std::int64_t last_ticket_ = 0;
};

}  // namespace

AlgorithmKind bayesian_kind() {
  return {.name = "bayesian",
          .help = "Fits a Gaussian process to all trials, and keeps away from those that fail.",
          .make = make_algorithm<Bayesian>,
          .origins = {{Origin::sample, "Drawn near the start"},
                      {Origin::model, "Proposed by the model"}},
          .observes = true};
}

}  // namespace brood::producer
