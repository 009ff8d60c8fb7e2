#include "producer/algorithms/algorithm.hpp"

namespace brood::producer {

PopulationId Algorithm::set_population(std::optional<PopulationId>, const Json&) {
  throw Misuse("this study's algorithm has no populations");
}

const std::vector<AlgorithmKind>& algorithm_kinds() {
  static const std::vector<AlgorithmKind> kinds{sliding_kind(), random_search_kind()};
  return kinds;
}

}  // namespace brood::producer
