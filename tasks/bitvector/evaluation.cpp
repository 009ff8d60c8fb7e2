#include "tasks/bitvector/bitvector.hpp"

namespace brood::bitvector {
namespace {

Json count_set(const Json& bits) {
  if (!bits.is_array()) throw Error("bitvector takes an array of booleans");
  int count = 0;
  for (const Json& bit : bits) count += bit.get<int>();
  return count;
}

}  // namespace

Evaluation evaluation() {
  return {.candidate =
              [](const Json& genome, std::uint64_t, Assignment&) {
                Outcome outcome;
                outcome.fitness = (outcome.metrics["sum"] = count_set(genome)).get<double>();
                return outcome;
              },
          .plain = count_set};
}

}  // namespace brood::bitvector
