// A running study: it asks the search for batches, tells the search their outcomes, and keeps both
// on disk. It knows no router.
#pragma once

#include <mutex>

#include "producer/store/best_models.hpp"
#include "producer/study/formats/task_format.hpp"
#include "producer/study/opened_study.hpp"
#include "producer/study/pacing.hpp"
#include "producer/study/progress.hpp"

namespace brood::producer {

/// Any thread may call a study, but all calls about tasks must come from one.
class Study {
 public:
  using Status = Progress::Status;

  explicit Study(OpenedStudy opened);

  const StudyFolder& folder() const { return opened_.folder(); }
  const Definition& definition() const { return opened_.definition; }
  const Problem& problem() const { return *roles_.main().problem; }

  Status status() const;
  /// The last status without an unsaved change, so all that it counts or names is on disk.
  Status saved_status() const;

  /// The tasks that keep so many slots busy. They are on disk by then, as is all that
  /// came before, unless tasks are so brief that a crash costs only a moment's work.
  /// Up to `unattended` tasks are with lost workers, and so keep no slot busy.
  std::vector<wire::TaskSpec> next_tasks(int slots, int unattended = 0);
  /// Tasks in flight that hold a generation up for far longer than any before them, as the tasks of
  /// a lost worker do. Each is given once, for an idle slot to run too.
  std::vector<wire::TaskSpec> overdue_tasks(Time now);
  /// Takes the end of the task with that key. A cancelled task goes out again. Throws `Misuse` for
  /// a result from another program than the study's.
  void finish_task(const std::string& key, const wire::TaskStatus& ended, const Fetch& fetch);
  /// The router has lost the task.
  void repeat_task(const std::string& key);
  /// The tasks and blobs that the study has no more use for, since the last call.
  Leftovers take_leftovers();
  /// The clock runs only while one of the study's tasks does.
  void set_has_slot(bool has_slot);

  // For a study whose trials a person runs. These throw `Misuse`, and what they do is on disk.
  struct Trial {
    IndividualId id;
    Genome parameters;
  };
  bool is_by_hand() const { return opened_.is_by_hand; }
  /// With no `parameters`, the search chooses them.
  Trial ask_trial(const Json& parameters = nullptr);
  /// The trials that were asked for, and have no outcome yet.
  std::vector<Trial> open_trials() const;
  /// An outcome replaces an earlier one only with `corrects`.
  void tell_trial(IndividualId id, Outcome outcome, bool corrects);

  void save();
  /// Saves the study for the last time. Its clock then stands.
  void close();
  /// While paused, the clock stands and no task goes out.
  void set_paused(bool paused);
  void change_stop(const Json& changes);
  /// Runs `change` between two steps of the search, and saves what it did.
  void steer(const std::function<void(SteerableAlgorithm&)>& change);

 private:
  struct Arrival {
    IndividualId first_id;
    BatchResult result;
    KeepRule keep;
  };

  // These five take the lock themselves, and all below them expect it to be held.
  bool is_round(const std::string& key) const;
  void finish_round(const std::string& key, const wire::TaskStatus& ended, const Fetch& fetch);
  Arrival decode(const std::string& key, const wire::TaskStatus& ended);
  void settle(const std::string& key, BatchResult result);
  /// False if the task is not the champion's test.
  bool finish_test(const std::string& key, const wire::TaskStatus& ended);

  Status current() const;
  int tasks_wanted(int slots) const;
  OpenBatch* ask_batch(const Remaining& remaining);
  std::vector<Candidate> ask_search(const Remaining& remaining);
  std::optional<wire::TaskSpec> ask_test();
  wire::TaskSpec task_of(const Batch& batch);
  wire::TaskSpec completed(wire::TaskSpec task, const std::string& key) const;
  KeepRule keep_rule(const std::string& role) const;
  void note_program(const std::optional<std::string>& program, Tally& tally) const;
  void tell(IndividualId id, Candidate candidate, Outcome outcome, Tally& tally,
            const Episodes& episodes = {});
  void correct(IndividualId id, const Outcome& outcome);
  /// Comes before every change whose commit may be delayed.
  void begin_change();
  void commit_if_due();
  void commit();

  OpenedStudy opened_;
  Roles roles_;
  StudyWriter writer_;
  Search search_;
  std::optional<Contest> contest_;  // If the problem has a simulator.
  std::unique_ptr<TaskFormat> format_;
  BestModels best_models_;
  OpenBatches batches_;
  Progress progress_;
  Pacing pacing_;
  std::ptrdiff_t starved_slots_ = 0;      // For which the search had no candidate.
  std::optional<Status> before_unsaved_;  // Empty while all is saved.
  std::vector<std::string> spent_blobs_;
  std::string test_key_;  // Of the task that tests a champion. Empty unless one is out.
  IndividualId tested_id_ = 0;
  mutable std::mutex mutex_;
};

}  // namespace brood::producer
