#include "tasks/contract/coevolution/wiring.hpp"

#include "tasks/contract/families/vector.hpp"
#include "tasks/contract/packing.hpp"

namespace brood::control {

Team Team::from(const Genome& genome, const Wiring& wiring) {
  Team team{.hidden = genome.at("hidden"), .weights = weights_in(genome)};
  std::size_t needed = 0;
  for (const int neurons : team.hidden) {
    if (neurons < wiring.fewest_neurons() || neurons > max_hidden)
      throw Misuse("a network of this problem cannot have {} neurons", neurons);
    needed += neurons * wiring.neuron_size(neurons);
  }
  if (std::ssize(team.hidden) != wiring.agents || team.weights.size() != needed)
    throw Misuse("the genome does not have a whole network for each of {} agents", wiring.agents);
  return team;
}

Genome Team::to_genome() const {
  Genome genome;
  genome["hidden"] = hidden;
  genome["weights"] = pack_numbers<float>(weights);
  return genome;
}

double weight_noise(Random& random) {
  constexpr double scale = 0.3;
  constexpr double largest = 10;
  const double widest_angle = std::atan(largest / scale);
  return scale * std::tan(random.uniform(-widest_angle, widest_angle));
}

}  // namespace brood::control
