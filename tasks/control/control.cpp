#include "tasks/control/control.hpp"

#include "tasks/control/model.hpp"

namespace brood::control {

TeamProblem::TeamProblem(std::string name, Wiring wiring)
    : name_(std::move(name)), wiring_(std::move(wiring)) {
  if (wiring_.hidden < wiring_.fewest_neurons())
    throw Misuse("hidden must be at least {} for a recurrent network", wiring_.fewest_neurons());
}

std::optional<nn::Model> TeamProblem::model_of(const Genome& genome, const DataFiles&) const {
  nn::Model model = control::model_of(wiring_, Team::from(genome, wiring_), name_);
  model.legend = signals();
  if (wiring_.recurrent)
    model.legend += "state: zeros at first, and then the last step's next_state.\n";
  return model;
}

std::size_t TeamProblem::dimensions() const {
  return wiring_.neuron_size(wiring_.hidden) * wiring_.hidden * wiring_.agents;
}

Point TeamProblem::random_point(Random& random) const {
  Point point(dimensions());
  for (double& weight : point) weight = random.uniform(-first_weight_range, first_weight_range);
  return point;
}

Genome TeamProblem::genome_at(std::span<const double> point) const {
  return Team{.hidden = std::vector(wiring_.agents, wiring_.hidden),
              .weights = {point.begin(), point.end()}}
      .to_genome();
}

double TeamProblem::mutated(std::size_t, double value, Random& random) const {
  return value + weight_noise(random);
}

}  // namespace brood::control
