// Moriarty and Miikkulainen's SANE at the level of neurons, without blueprints: every neuron of a
// network comes from the same population.
#include "producer/algorithms/coevolution.hpp"

namespace brood::producer {
namespace {

class Sane : public Coevolution {
 public:
  Sane(const Json& settings, const Problem& problem)
      : Coevolution("sane", settings, problem, false), hidden_{wiring_.hidden} {}

 private:
  void create_pools() override { ranked_ = {{.id = 1}}; }
  std::string name_of(std::size_t) const override { return "neurons"; }
  const std::vector<int>& hidden() const override { return hidden_; }
  void end_generation(const Generation& generation, Random&) override { breed(generation); }

  std::vector<int> hidden_;
};

}  // namespace

AlgorithmKind sane_kind() {
  return {.name = "sane",
          .help = "Evolves one population of neurons, which are tried in random networks.",
          .settings = Coevolution::settings(200, 10),
          .make = make_algorithm<Sane>,
          .origins = {assembled_origin()},
          .view = "neurons",
          .asks_ahead = true};
}

}  // namespace brood::producer
