// How a study's batches travel: a batch becomes a task, and the task's result becomes outcomes. A
// study has one format. docs/evaluators.md describes them all.
#pragma once

#include "common/wire.hpp"
#include "producer/search/contest.hpp"
#include "producer/store/writer.hpp"

namespace brood::producer {

struct BatchResult {
  /// One for each candidate, or none if the batch must go out again.
  std::vector<Outcome> outcomes = {};
  std::optional<double> seconds = {};       // That the evaluator spent.
  std::optional<std::string> columns = {};  // `OutcomeColumns`, for outcomes that are in columns.
  std::optional<std::string> program = {};  // The user's program that gave the outcomes.
  std::vector<Episodes> episodes = {};      // Behind each outcome, if a simulator has run them.
};

class TaskFormat {
 public:
  virtual ~TaskFormat() = default;

  /// The task's type, payload, blobs and needs.
  virtual wire::TaskSpec encode(const Batch& batch, const KeepRule& keep) = 0;
  /// For a task that is done. Throws if its result makes no sense.
  virtual BatchResult decode(Batch& batch, const wire::TaskStatus& done) = 0;
  /// For a task that has failed.
  virtual BatchResult failure(const Batch& batch, const wire::TaskStatus& failed) const;
  /// Stores what the algorithm's state refers to, before each commit.
  virtual void save() {}

  /// How many tasks should be in flight to keep one slot busy.
  virtual int tasks_per_slot() const { return 1; }
};

/// What a format works with. All of it outlives the format.
struct FormatContext {
  const Definition& definition;
  const Roles& roles;
  const StudyFolder& folder;
  StudyWriter& writer;
  const std::optional<Contest>& contest;
};

std::unique_ptr<TaskFormat> choose_format(const FormatContext& study, const Algorithm& algorithm);

/// The outcomes of any task that has ended. A result that makes no sense fails all candidates.
BatchResult result_of(TaskFormat& format, Batch& batch, const wire::TaskStatus& ended);

/// The name of the user's program that has run a task. Workers that are not brood's name none.
std::optional<std::string> program_behind(const wire::TaskStatus& ended);

/// The version of brood whose evaluators a study's tasks need. Empty for a user's program.
std::string version_needed_by(const Problem& problem);

/// The types of a study's tasks, with the type that evaluates first.
std::vector<std::string> task_types_of(const Definition& definition);

}  // namespace brood::producer
