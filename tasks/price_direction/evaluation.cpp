#include "common/files.hpp"
#include "tasks/contract/families/vector.hpp"
#include "tasks/price_direction/days.hpp"
#include "tasks/price_direction/price_direction.hpp"

namespace brood::prices {

Evaluation evaluation() {
  return {.candidate = [loaded = fs::path(), days = std::optional<Days>()](
                           const Json& genome, std::uint64_t, Assignment& assignment) mutable {
    if (!days || loaded != assignment.data) days.emplace(read_file(assignment.data));
    loaded = assignment.data;
    const double reward = days->reward(weights_in(genome));
    return Outcome{.fitness = reward,
                   .metrics = {{"reward", reward}, {"always_stay", days->stay_reward()}}};
  }};
}

}  // namespace brood::prices
