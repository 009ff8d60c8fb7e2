// What SANE and ESP share: a generation is a set of teams, each a network of drawn neurons.
#pragma once

#include "producer/algorithms/algorithm.hpp"
#include "tasks/contract/coevolution/pedigree.hpp"

namespace brood::producer {

inline OriginStory assembled_origin() { return {Origin::assembled, "Assembled from neurons"}; }

class Coevolution : public Algorithm {
 public:
  std::optional<Candidate> ask(Random& random) final;
  void tell(IndividualId id, Candidate candidate, std::optional<double> fitness,
            Random& random) final;
  std::size_t breadth() const override { return pedigree_ ? pedigree_->team_count() : 0; }
  /// Has the teams that are out. Their tickets run on with their ids. Null before the first `ask`.
  const control::Pedigree* pedigree() const { return pedigree_ ? &*pedigree_ : nullptr; }
  std::vector<Population> populations() const final;
  bool takes_new_seeds() const final { return true; }
  Json save() const override;
  void restore(const Json& state, const Lookup& stored) override;

  static Declaration settings(int neurons, int teams);

 protected:
  /// A pool as it was last ranked. A member has the id of the neuron's best network.
  struct Ranked {
    PopulationId id = 0;
    std::vector<Population::Member> members = {};
  };
  struct Generation {
    std::int64_t first_ticket = 0;
    IndividualId first_id = 0;
    std::vector<double> fitness = {};  // By team. NaN for one that failed, or is not told yet.
    bool had_new_seeds = false;
  };

  /// Throws `Misuse` unless the problem's genomes are networks, and one only unless `for_teams`.
  Coevolution(std::string_view name, const Json& settings, const Problem& problem, bool for_teams);

  /// Throws a `SettingError` unless that many pools fit in memory.
  void require_room_for(std::size_t pools) const;

  /// Fills `ranked_`, with one for each place in a team or one for all.
  virtual void create_pools() = 0;
  virtual std::string name_of(std::size_t pool) const = 0;
  /// The neurons of each agent.
  virtual const std::vector<int>& hidden() const = 0;
  /// Teams count from 0 to `breadth()`.
  virtual Candidate candidate_for(std::size_t /*index*/) const {
    return {.genome = {}, .origin = Origin::assembled};
  }
  virtual void end_generation(const Generation& generation, Random& random) = 0;

  void breed(const Generation& generation);
  void note_rankings(const std::vector<control::Ranking>& rankings, const Generation& generation);
  /// Each pool becomes noisy copies of its model, or random where that is empty.
  void refill(std::vector<control::Weights> models, Random& random);

  const control::Wiring& wiring_;
  std::vector<Ranked> ranked_;

 private:
  control::Pedigree::Start next_start(std::uint64_t seed) const;

  control::Pedigree::Start rules_;
  std::optional<control::Pedigree> pedigree_;
  Generation generation_;
  std::size_t asked_ = 0;
  std::size_t told_ = 0;
};

}  // namespace brood::producer
