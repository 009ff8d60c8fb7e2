// What SANE and ESP share: a generation is a round of trials, each a network of dealt neurons.
#pragma once

#include "producer/algorithms/neuron_pool.hpp"
#include "tasks/control/control.hpp"

namespace brood::producer {

class Coevolution : public Algorithm {
 public:
  std::optional<Candidate> ask(Random& random) final;
  void tell(IndividualId id, Candidate candidate, std::optional<double> fitness,
            Random& random) final;
  Json save() const override;
  void restore(const Json& state, const std::function<Genome(IndividualId)>& genome_of) override;

  static Declaration settings(int neurons, int trials);

 protected:
  /// Throws `Misuse` unless the problem's genomes are networks, and one only unless `for_teams`.
  Coevolution(std::string_view name, const Json& settings, const Roles& roles, bool for_teams);

  virtual void found(Random& random) = 0;
  /// Trials count from 0 to `breadth()`.
  virtual Candidate assemble(std::size_t trial) = 0;
  virtual void take(std::size_t trial, IndividualId id, double fitness) = 0;
  virtual void end_round(Random& random) = 0;

  /// A deck is all neurons of a pool, shuffled anew each time that it has been dealt out. So each
  /// neuron has as many trials as the others.
  std::size_t dealt(std::size_t deck, std::size_t card);

  const control::Wiring& wiring_;
  std::size_t pool_size_;
  std::size_t trials_per_neuron_;
  bool ranks_by_best_;
  bool blends_;
  std::vector<NeuronPool> pools_;

 private:
  std::uint64_t deal_seed_ = 0;
  std::vector<std::vector<std::uint16_t>> decks_;  // They follow from the seed.
  std::size_t asked_ = 0;
  std::size_t told_ = 0;
};

}  // namespace brood::producer
