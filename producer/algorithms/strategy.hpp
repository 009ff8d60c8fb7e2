// What the evolution strategies share: they search a problem's vector space, and remember the
// point behind each candidate that is out.
#pragma once

#include <map>

#include "producer/algorithms/algorithm.hpp"
#include "tasks/contract/families/vector.hpp"

namespace brood::producer {

inline OriginStory sampled_origin() { return {Origin::sample, "Drawn by the strategy", "near"}; }

struct Sample {
  bool succeeded() const { return fitness > -HUGE_VAL; }

  Point point = {};
  std::int64_t ticket = 0;     // From 1, in the order of asking.
  IndividualId id = 0;         // Known once it is back.
  double fitness = -HUGE_VAL;  // Stays so if it failed.
  // VOPAES alone uses these two.
  std::size_t entry = 0;
  std::int64_t version = 0;
  std::int64_t heat = 0;  // Known once it is back.
};
void to_json(Json& json, const Sample& sample);
void from_json(const Json& json, Sample& sample);

using Ranking = std::vector<const Sample*>;
/// The latest heat first, then the fittest, and of equals the one that was asked for last. Failures
/// come at the end.
Ranking ranked(const std::vector<Sample>& samples);
/// The first `count` of them, less the failures.
Ranking elites_of(const std::vector<Sample>& samples, std::size_t count);
Point mean_of(const Ranking& samples);

class Strategy : public Algorithm {
 public:
  void tell(IndividualId id, Candidate candidate, std::optional<double> fitness,
            Random& random) final;
  Json save() const override;
  void restore(const Json& state, const Lookup& stored) override;
  std::vector<Population> populations() const final;
  bool takes_new_seeds() const override { return true; }

 protected:
  /// Throws `Misuse` unless the problem's genomes are vectors.
  Strategy(std::string name, const Problem& problem);

  virtual void take(Sample sample, Random& random) = 0;
  Candidate propose(Sample sample);
  /// Moves `sample` into its generation. True if that makes the one under way whole, and the
  /// members.
  bool completes_generation(Sample sample);
  /// Whether the generation has been asked for, and `ahead` samples of the next.
  bool generation_is_out(std::size_t ahead = 0) const {
    return pending_.size() + arrived_.size() >= breadth() + ahead;
  }

  const VectorProblem& problem_;
  std::vector<Sample> members_;
  std::map<std::int64_t, Sample> pending_;  // By ticket.
  std::vector<Sample> arrived_;             // Those that are back, and wait for their generation.
  std::int64_t last_ticket_ = 0;

 private:
  std::string name_;
};

/// A strategy of the VOPAES thesis: a child is the mean of some elites, with noise of a fixed size.
class FixedStrategy : public Strategy {
 public:
  static Declaration settings();

  std::size_t breadth() const final { return size_; }
  std::optional<Genome> centre() const final;
  Json save() const final;
  void restore(const Json& state, const Lookup& stored) final;

 protected:
  FixedStrategy(std::string name, const Json& settings, const Problem& problem);

  Ranking elites() const { return elites_of(members_, elite_count_); }
  /// Without parents, it is a child of the origin.
  Candidate child_of(const Ranking& parents, Sample child, Random& random);

  std::size_t size_;
  Point origin_;

 private:
  std::size_t elite_count_;
  double sigma_;
};

}  // namespace brood::producer
