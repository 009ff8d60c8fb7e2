// The canonical evolution strategy of the VOPAES thesis. Each generation is drawn around the mean
// of the last one's elites, and replaces it whole.
#include "producer/algorithms/strategy.hpp"

namespace brood::producer {
namespace {

class Canonical : public FixedStrategy {
 public:
  Canonical(const Json& settings, const Problem& problem)
      : FixedStrategy("es", settings, problem) {}

  std::optional<Candidate> ask(Random& random) override {
    if (generation_is_out()) return std::nullopt;
    return child_of(elites(), {}, random);
  }

 private:
  void take(Sample sample, Random&) override {
    const std::vector<Sample> before = pending_.empty() ? members_ : std::vector<Sample>();
    // A generation that failed altogether is drawn again.
    if (completes_generation(std::move(sample)) && elites().empty()) members_ = before;
  }
};

}  // namespace

AlgorithmKind es_kind() {
  return {.name = "es",
          .help = "An evolution strategy with fixed noise, which waits for each generation.",
          .settings = FixedStrategy::settings(),
          .make = make_algorithm<Canonical>,
          .origins = {sampled_origin()},
          .takes = AlgorithmKind::Takes::vectors};
}

}  // namespace brood::producer
