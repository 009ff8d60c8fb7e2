#include "producer/algorithms/algorithm.hpp"

namespace brood::producer {

void refuse_problem(std::string_view algorithm, std::string_view genome) {
  throw Misuse(
      "{} needs a problem whose genome is {}, and this one's is not; sliding and random take any",
      algorithm, genome);
}

const AlgorithmKind& algorithm_kind_of(const Definition& definition) {
  return find_kind(algorithm_kinds(), definition.algorithm.name, "algorithm");
}

Choice algorithm_of(const Definition& definition) {
  Choice algorithm = definition.algorithm;
  algorithm.add_defaults(algorithm_kind_of(definition).settings);
  return algorithm;
}

const std::vector<AlgorithmKind>& algorithm_kinds() {
  static const std::vector<AlgorithmKind> kinds{
      sliding_kind(),         random_search_kind(), es_kind(),       steady_state_es_kind(),
      vopaes_kind(),          cma_es_kind(),        sane_kind(),     esp_kind(),
      multi_agent_esp_kind(), examm_kind(),         bayesian_kind(), particle_swarm_kind(),
      tree_search_kind(),
  };
  return kinds;
}

}  // namespace brood::producer
