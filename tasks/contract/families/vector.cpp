#include "tasks/contract/families/vector.hpp"

#include "tasks/contract/packing.hpp"

namespace brood {

Genome VectorProblem::mutate(Genome genome, int mutations, Random& random) const {
  Point point = point_of(genome);
  for (int i = 0; i < mutations; ++i) {
    const std::size_t coordinate = random.below(point.size());
    point[coordinate] = mutated(coordinate, point[coordinate], random);
  }
  return genome_at(point);
}

Genome VectorProblem::cross(const Genome& first, const Genome& second, Random& random) const {
  Point point = point_of(first);
  const Point other = point_of(second);
  for (std::size_t i = 0; i < std::min(point.size(), other.size()); ++i) {
    if (random.chance(0.5)) point[i] = other[i];
  }
  return genome_at(point);
}

Genome WeightVectorProblem::genome_at(std::span<const double> point) const {
  Genome genome;
  genome["weights"] = pack_numbers<float>(point);
  return genome;
}

Point WeightVectorProblem::point_of(const Genome& genome) const {
  const std::vector<float> weights = weights_in(genome);
  return {weights.begin(), weights.end()};
}

std::vector<float> weights_in(const Genome& genome) {
  return unpack_numbers<float>(genome.at("weights"));
}

}  // namespace brood
