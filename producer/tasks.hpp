// A batch as a task, and the task's end as outcomes. docs/evaluators.md describes both.
#pragma once

#include "common/wire.hpp"
#include "producer/opening.hpp"

namespace brood::producer {

/// An individual draws from generators of its own, so a resume needs no generator's state.
enum class Draw { breeding, evaluation, selection };
inline Random random_for(const Definition& definition, IndividualId id, Draw draw) {
  return {definition.seed, 3 * static_cast<std::uint64_t>(id) + static_cast<std::uint64_t>(draw)};
}

wire::TaskSpec task_for(const Batch& batch, const Opening& study, const KeepRule& keep);

struct BatchResult {
  std::vector<Outcome> outcomes;
  std::optional<double> seconds = {};  // That the evaluator spent.
};

/// Always has `size` outcomes: a failed task, or a result that makes no sense, fails them all.
BatchResult result_of(const wire::TaskStatus& ended, std::size_t size);

}  // namespace brood::producer
