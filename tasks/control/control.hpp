// Problems in which small networks of logistic units act in a simulation, alone or as a team.
#pragma once

#include "tasks/contract/coevolution/wiring.hpp"
#include "tasks/contract/families/vector.hpp"

namespace brood::control {

class ControlProblem : public WeightVectorProblem {
 public:
  ControlProblem(std::string name, Wiring wiring);
  const Wiring& wiring() const { return wiring_; }
  const Wiring* neuron_wiring() const final { return &wiring_; }

  virtual Outcome evaluate(const Team& team) const = 0;
  /// A long one is given in parts, by their first step.
  virtual Json replay(const Team& team, std::int64_t from) const = 0;

  Json view(std::string_view, const Genome& genome, const Viewing& viewing) const final {
    return replay(Team::from(genome, wiring_), viewing.from);
  }
  std::optional<nn::Model> model_of(const Genome& genome, const DataFiles&) const final;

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

}  // namespace brood::control
