// A folder of studies, of which any number may run. Any thread may call it. What it refuses is an
// `http::StatusError` or a `Misuse`.
#pragma once

#include <condition_variable>
#include <map>
#include <mutex>
#include <thread>

#include "producer/lab/disk_wait.hpp"
#include "producer/lab/lab_folder.hpp"
#include "producer/lab/study_process.hpp"
#include "producer/lab/summary.hpp"
#include "producer/study/study_state.hpp"

namespace brood::producer {

/// Throws unless it may name a new study.
void check_study_name(const std::string& name);

struct ListedStudy {
  std::string name;
  StudyState state = StudyState::ended;
  std::string failure = {};
  std::string waits_as = {};
  bool runs_elsewhere = false;  // A brood that is not the lab's has its folder.
  bool is_by_hand = false;
  std::optional<StudySummary> summary = {};  // Empty if it has not begun, or cannot be read.
  StopConditions stop = {};
};

class Lab {
 public:
  static constexpr std::size_t max_running = 200;

  /// `producer` is the command that runs a study on the lab's router.
  Lab(const LabFolder& folder, Command producer);

  /// The study of `--study`. New arguments run it again, and the same ones leave it as it was left.
  void require(const std::string& name, const Command& arguments);
  /// Starts the studies that shall run, and looks after them. On `stop` they are saved, and go on
  /// at the next start.
  void run(const std::stop_token& stop);

  std::vector<ListedStudy> list();
  ListedStudy describe(const std::string& name);
  /// Throws 404 if there is no such study.
  StudyFolder folder_of(const std::string& name);
  /// Of the study's producer. Empty if the study does not run.
  std::string url_of(const std::string& name);

  /// The study file's paths are whole, and lie in `readable`.
  void create(const std::string& name, const Json& study_file, std::vector<std::string> readable);
  /// For a study that does not run. `stop` has the conditions that change. It refuses to start
  /// a study that would end at once.
  void resume(const std::string& name, bool paused, const Json& stop);
  /// Remembers what a running study was changed to.
  void note_changes(const std::string& name, bool paused, const Json& stop);
  /// Returns once the study is saved. This and `remove` work on a full disk.
  void stop(const std::string& name);
  void remove(const std::string& name);

 private:
  static constexpr Seconds time_to_save{20};

  struct Member {
    StudyEntry entry = {};
    bool is_saved = true;  // Whether the entry's file is up to date.
    std::unique_ptr<StudyProcess> process = {};
    int starts = 0;
    bool checks_arguments = false;  // When it next loads, against the study that exists.
    std::optional<DiskWait> disk_wait = {};
    int failed_writes = 0;
    SummaryCache summary = {};
  };
  using Lock = std::unique_lock<std::mutex>;

  StudyFolder place_of(const std::string& name) const { return {folder_.studies() / name}; }
  fs::path study_file_of(const std::string& name) const;
  bool exists(const std::string& name);
  Member& find(const std::string& name);
  ListedStudy describe(const std::string& name, Member& study);
  /// Throws, and changes nothing, if the entry cannot be written.
  void replace_entry(const std::string& name, StudyEntry entry);
  /// On a full disk, `run` keeps trying.
  void save_entry(const std::string& name, Member& study);
  void require_room() const;
  void look_after(const std::string& name, Member& study);
  void start(const std::string& name, Member& study);
  void note_exit(const std::string& name, Member& study, const std::string& ending);
  void stop(const std::string& name, Lock& lock);

  const LabFolder& folder_;
  Command producer_;
  std::mutex mutex_;
  std::condition_variable exits_;
  std::map<std::string, Member> studies_;
};

}  // namespace brood::producer
