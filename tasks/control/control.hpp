// Problems in which small networks of logistic units act in a simulation, alone or as a team.
#pragma once

#include "tasks/contract/coevolution/wiring.hpp"
#include "tasks/contract/interfaces/models.hpp"
#include "tasks/contract/vector_problem.hpp"

namespace brood::control {

class ControlProblem : public WeightsProblem,
                       public HasWiring,
                       public HasViews,
                       public GenomeIsModel,
                       public TestsGenomes {
 public:
  ControlProblem(std::string name, Wiring wiring);
  const Wiring& wiring() const final { return wiring_; }

  virtual Outcome evaluate(const Team& team) const = 0;
  /// A long one is given in parts, by their first step.
  virtual Json replay(const Team& team, std::int64_t from) const = 0;

  std::vector<std::string> views() const final { return {"replay"}; }
  Json view(std::string_view, const Genome& genome, const Viewing& viewing) const final {
    return replay(Team::from(genome, wiring_), viewing.from);
  }
  nn::Model model_of(const Genome& genome) const final;
  std::string legend() const final {
    return signals() + (wiring_.recurrent
                            ? "state: zeros at first, and then the last step's next_state.\n"
                            : "");
  }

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
