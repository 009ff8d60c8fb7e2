// The steady-state strategy of the VOPAES thesis: each result replaces the worst member, even if it
// is worse still.
#include "producer/algorithms/strategy.hpp"

namespace brood::producer {
namespace {

class SteadyState : public FixedStrategy {
 public:
  SteadyState(const Json& settings, const Problem& problem)
      : FixedStrategy("steady_state_es", settings, problem) {}

  std::optional<Candidate> ask(Random& random) override { return child_of(elites(), {}, random); }

 private:
  void take(Sample sample, Random&) override {
    if (!sample.succeeded()) return;
    if (members_.size() < size_) return members_.push_back(std::move(sample));
    members_[ranked(members_).back() - members_.data()] = std::move(sample);
  }
};

}  // namespace

AlgorithmKind steady_state_es_kind() {
  return {.name = "steady_state_es",
          .help = "A strategy that never waits, and never forgets its best.",
          .settings = FixedStrategy::settings(),
          .make = make_algorithm<SteadyState>,
          .origins = {sampled_origin()},
          .takes = AlgorithmKind::Takes::vectors};
}

}  // namespace brood::producer
