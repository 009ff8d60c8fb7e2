// The family of problems whose genomes are points in a real vector space, as evolution strategies
// need them.
#pragma once

#include <span>

#include "tasks/contract/axis.hpp"
#include "tasks/contract/families/weights.hpp"
#include "tasks/contract/problem.hpp"

namespace brood {

class VectorProblem : public virtual Problem {
 public:
  virtual std::size_t dimensions() const = 0;
  virtual Point random_point(Random& random) const = 0;
  /// Where a strategy begins, and where it begins afresh.
  virtual Point first_point(Random& random) const { return fresh_point(random); }
  virtual Point fresh_point(Random& random) const { return random_point(random); }
  /// Noise of a larger deviation on a coordinate explores no better.
  virtual double widest_noise() const { return 1e6; }

  /// Every point has a genome, however far out it lies.
  virtual Genome genome_at(std::span<const double> point) const = 0;
  virtual Point point_of(const Genome& genome) const = 0;

  Genome random(Random& random) const final { return genome_at(random_point(random)); }
  Genome mutate(Genome genome, int mutations, Random& random) const final;
  Genome cross(const Genome& first, const Genome& second, Random& random) const final;

 protected:
  /// What one mutation makes of a coordinate.
  virtual double mutated(std::size_t coordinate, double value, Random& random) const = 0;
};

/// For a problem of both families, whose genome has `weights`, packed as floats.
class WeightVectorProblem : public VectorProblem, public WeightsProblem {
 public:
  Genome genome_at(std::span<const double> point) const override;
  Point point_of(const Genome& genome) const final;
};

std::vector<float> weights_in(const Genome& genome);

}  // namespace brood
