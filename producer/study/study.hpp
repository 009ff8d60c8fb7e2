// A running study: it asks the algorithm for batches, tells it their outcomes and keeps both on
// disk. It knows no router. Any thread may call it.
#pragma once

#include <list>
#include <mutex>

#include "common/running_time.hpp"
#include "producer/search/search.hpp"
#include "producer/store/best_models.hpp"
#include "producer/study/pacing.hpp"
#include "producer/study/tasks.hpp"

namespace brood::producer {

class Study {
 public:
  /// It gives up once this many candidates in a row have failed, counting from its start. After a
  /// success it takes 20 times as many, as a search may stray where its problem fails.
  static constexpr std::int64_t failures_to_give_up = 50;

  explicit Study(OpenedStudy opened);

  const StudyFolder& folder() const { return opened_.folder(); }
  const Definition& definition() const { return opened_.definition; }

  struct Status {
    Tally tally;
    std::int64_t in_flight = 0;
    bool paused = false;
    bool gave_up = false;
    bool finished = false;
    bool has_nothing_to_do = false;  // Its algorithm gives no candidate, and awaits no outcome.
    bool is_closed = false;
  };
  Status status() const;
  /// The last status that had no unsaved change, so all that it counts or names is on disk.
  Status saved_status() const;

  /// The tasks that bring those in flight up to `slots`. They are on disk by then, as is all that
  /// came before, unless tasks are so brief that a crash costs only a moment's work.
  std::vector<wire::TaskSpec> next_tasks(int slots);
  /// Whether assembled candidates go out as trials of their pedigree, or else with their genomes.
  void send_trials(bool allowed);
  /// Tasks in flight that hold a generation up for far longer than any before them, as those of a
  /// lost worker do. Each is given once, for an idle slot to run too.
  std::vector<wire::TaskSpec> overdue_tasks(Time now);
  /// Takes the end of the task with that key. A cancelled task goes out again.
  void finish_task(const std::string& key, const wire::TaskStatus& ended, const Fetch& fetch);
  /// The router has lost the task.
  void repeat_task(const std::string& key);
  // For a study whose trials a person runs. They throw `Misuse`, and what they do is on disk.
  bool is_by_hand() const { return opened_.is_by_hand; }
  struct Trial {
    IndividualId id;
    Genome parameters;
  };
  /// With no `parameters`, the search chooses them.
  Trial ask_trial(const Json& parameters = nullptr);
  /// Those that were asked for, and have no outcome yet.
  std::vector<Trial> open_trials() const;
  /// Only with `corrects` does it replace an outcome.
  void tell_trial(IndividualId id, Outcome outcome, bool corrects);
  /// `result` is what an evaluator would give.
  Outcome outcome_of(std::string_view result) const;

  void save();
  /// Saves it for the last time. Its clock then stands.
  void close();

  /// While paused, the clock stands and no task goes out.
  void set_paused(bool paused);
  void change_stop(const Json& changes);
  /// Runs `change` between two steps of the search, and saves what it did.
  void steer(const std::function<void(Algorithm&)>& change);

 private:
  struct OpenBatch : Batch {
    bool in_flight = false;
    bool stored = false;
    bool doubled = false;
    Time sent = {};
  };
  using Batches = std::list<OpenBatch>;

  // In study.cpp: starting, the clock and commits.
  void resume();
  Status current() const;
  bool keeps_failing() const;
  void advance_clock();
  /// Call it before a change whose commit may be delayed.
  void begin_change();
  void commit_if_due();
  void commit();
  void store_pools();
  void remove_unneeded_weights();

  // In batches.cpp: from candidates to tasks, and from their ends to individuals.
  Batches::iterator find_batch(const std::string& key);
  KeepRule keep_rule(const Batch& batch) const;
  wire::TaskSpec task_of(const Batch& batch) const;
  bool add_batch(int slots, const Status& status, std::int64_t budget);
  void settle(Batches::iterator batch, BatchResult result);
  void tell(IndividualId id, Candidate candidate, Outcome outcome);

  // In by_hand.cpp.
  void add_given_trials();
  void correct(IndividualId id, const Outcome& outcome);

  OpenedStudy opened_;
  Roles roles_;
  Search search_;
  BestModels best_models_;
  StartWeights weights_;
  bool is_timed_;
  bool stores_every_genome_;
  mutable std::mutex mutex_;
  Tally tally_;
  Seconds tally_time_ = running_time();  // When `tally_.seconds` was right.
  bool sends_trials_ = false;
  std::string stored_pools_;  // The hash of the last.
  bool paused_ = false;
  bool is_closed_ = false;
  Batches batches_;  // The oldest first.
  Pacing pacing_;
  std::ptrdiff_t starved_slots_ = 0;  // For which the algorithm had nothing.
  IndividualId last_id_at_start_ = 0;
  /// The last that had been asked for when the latest success came. Empty before the first.
  std::optional<IndividualId> last_id_at_success_;
  Time last_commit_ = {};
  std::optional<double> last_sample_;
  std::optional<Status> before_unsaved_;  // Empty while all is saved.
  bool unsampled_ = false;
  StudyWriter writer_;
};

}  // namespace brood::producer
