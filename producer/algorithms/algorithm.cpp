#include "producer/algorithms/algorithm.hpp"

#include "tasks/contract/coevolution/pedigree.hpp"

namespace brood::producer {

Genome Algorithm::genome_of(const Candidate& candidate) const {
  if (candidate.is_assembled()) return pedigree()->team(candidate.ticket).to_genome();
  return candidate.genome.is_null() ? Json::parse(candidate.genome_text) : candidate.genome;
}

PopulationId Algorithm::set_population(std::optional<PopulationId>, const Json&) {
  throw Misuse("this study's algorithm has no populations that can be changed");
}

void Algorithm::remove_population(PopulationId) {
  throw Misuse("this study's algorithm has no populations that can be removed");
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
