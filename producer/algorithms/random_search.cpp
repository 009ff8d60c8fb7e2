// Random search: the baseline that every other algorithm must beat.
#include "producer/algorithms/algorithm.hpp"

namespace brood::producer {
namespace {

class RandomSearch : public Algorithm {
 public:
  explicit RandomSearch(const Problem& problem) : problem_(problem) {}

  std::optional<Candidate> ask(Random& random) override {
    return Candidate{.genome = problem_.random(random), .origin = "random"};
  }
  void tell(IndividualId, Candidate, std::optional<double>, Random&) override {}

 private:
  const Problem& problem_;
};

}  // namespace

AlgorithmKind random_search_kind() {
  return {.name = "random",
          .help = "Draws every genome afresh.",
          .make = [](const Json&, const Problem& problem) -> std::unique_ptr<Algorithm> {
            return std::make_unique<RandomSearch>(problem);
          }};
}

}  // namespace brood::producer
