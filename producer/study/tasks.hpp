// A batch as a task, and the task's end as outcomes. docs/evaluators.md describes both.
#pragma once

#include "common/wire.hpp"
#include "producer/open/open.hpp"

namespace brood::producer {

/// An individual draws from generators of its own, so a resume needs no generator's state.
enum class Draw { breeding, evaluation, selection };
inline Random random_for(const Definition& definition, IndividualId id, Draw draw) {
  return {definition.seed, 3 * static_cast<std::uint64_t>(id) + static_cast<std::uint64_t>(draw)};
}

/// Whether its next task times its one candidate, and does not evaluate it.
bool awaits_timing(const Batch& batch, const Problem& problem);
wire::TaskSpec task_for(const Batch& batch, const OpenedStudy& study, const Roles::Entry& role,
                        const KeepRule& keep);
/// For assembled candidates. It only names them, and the worker assembles their teams.
wire::TaskSpec trials_task_for(const Batch& batch, const OpenedStudy& study,
                               const Roles::Entry& role, const control::Pedigree& pedigree);

/// Notes the candidate's time or, if that is over the limit, shrinks it to be timed again. Gives a
/// failure if it can do neither.
std::optional<Outcome> take_timing(Candidate& candidate, const wire::TaskStatus& ended,
                                   const Problem& problem);

struct BatchResult {
  std::vector<Outcome> outcomes;
  std::optional<double> seconds = {};  // That the evaluator spent.
  std::string columns = {};            // `OutcomeColumns`, for the outcomes whose metrics are null.
};

/// Always has `size` outcomes: a failed task, or a result that makes no sense, fails them all.
BatchResult result_of(const wire::TaskStatus& ended, std::size_t size, const Problem& problem);
/// The same for a task of trials that is done. Only those that may be the best get their metrics.
BatchResult result_of_trials(const wire::TaskStatus& ended, std::size_t size);

/// Adds where it happened, and what the evaluator printed.
void add_details(Outcome& failure, const wire::TaskStatus& ended);

/// For the `needs` of a study's tasks. Empty if a user's program evaluates them.
std::string version_needed_by(const Problem& problem);

}  // namespace brood::producer
