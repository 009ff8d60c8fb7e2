#include "tasks/contract/problem.hpp"
#include "datasets/audit.hpp"

namespace brood {

void require_readable(const ProblemKind& kind, const Json& settings, const fs::path& data) {
  kind.audit(resolve(kind.settings, settings), data);
}

Genome cross_elements(Genome first, const Genome& second, Random& random) {
  for (std::size_t i = 0; i < std::min(first.size(), second.size()); ++i) {
    if (random.chance(0.5)) first[i] = second[i];
  }
  return first;
}

}  // namespace brood
