// Random search: the baseline that every other algorithm must beat.
#include "producer/algorithms/algorithm.hpp"

namespace brood::producer {
namespace {

class RandomSearch : public Algorithm {
 public:
  RandomSearch(const Json&, const Roles& roles) : roles_(roles) {}

  std::optional<Candidate> ask(Random& random) override {
    const Roles::Entry& role = random.pick(roles_.all());
    return Candidate{
        .genome = role.problem->random(random), .origin = Origin::random, .role = role.name};
  }
  void tell(IndividualId, Candidate, std::optional<double>, Random&) override {}

 private:
  const Roles& roles_;
};

}  // namespace

AlgorithmKind random_search_kind() {
  return {.name = "random",
          .help = "Draws every genome afresh.",
          .make = make_for_all_roles<RandomSearch>,
          .origins = {random_origin()},
          .takes = AlgorithmKind::Takes::any};
}

}  // namespace brood::producer
