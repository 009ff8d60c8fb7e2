// Problems in which small networks act in a simulation, alone or as a team.
#pragma once

#include "tasks/contract/coevolution/wiring.hpp"
#include "tasks/contract/families/vector.hpp"

namespace brood::control {

/// Its genomes are teams, wherever they act.
class TeamProblem : public WeightVectorProblem {
 public:
  TeamProblem(std::string name, Wiring wiring);
  const Wiring& wiring() const { return wiring_; }
  const Wiring* neuron_wiring() const final { return &wiring_; }
  std::optional<nn::Model> model_of(const Genome& genome, const DataFiles&) const override;

  std::size_t dimensions() const final;
  Point random_point(Random& random) const final;
  Point first_point(Random&) const final { return Point(dimensions()); }
  Genome genome_at(std::span<const double> point) const final;

 private:
  /// What an exported model's observations and actions mean.
  virtual std::string signals() const = 0;
  double mutated(std::size_t, double value, Random& random) const final;

  std::string name_;
  Wiring wiring_;
};

/// Its simulation is built into brood.
class ControlProblem : public TeamProblem {
 public:
  ControlProblem(std::string name, Wiring wiring)
      : TeamProblem(std::move(name), std::move(wiring)) {}

  virtual Outcome evaluate(const Team& team) const = 0;
  /// A long one is given in parts, by their first step.
  virtual Json replay(const Team& team, std::int64_t from) const = 0;

  Json view(std::string_view, const Genome& genome, const Viewing& viewing) const final {
    return replay(Team::from(genome, wiring()), viewing.from);
  }
};

}  // namespace brood::control
