// A folder of studies, of which any number may run. Any thread may call it. What it refuses is an
// `http::StatusError` or a `Misuse`.
#pragma once

#include <condition_variable>
#include <map>
#include <mutex>
#include <thread>

#include "producer/lab/study_process.hpp"
#include "producer/lab/summary.hpp"

namespace brood::producer {

/// Where a server keeps what is its own. Only one at a time may have it.
class LabFolder {
 public:
  explicit LabFolder(const fs::path& path);

  const fs::path& studies() const { return path_; }
  fs::path own() const { return path_ / ".serve"; }
  fs::path orders() const { return own() / "orders"; }
  fs::path study_files() const { return own() / "study-files"; }
  fs::path uploads() const { return own() / "uploads"; }
  /// It is emptied at each start.
  fs::path scratch() const { return own() / "scratch"; }

 private:
  fs::path path_;
  Descriptor lock_;
};

/// Throws unless it may name a new study.
void check_study_name(const std::string& name);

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

  /// As `GET /v1/studies` has them.
  Json list();
  Json describe(const std::string& name);
  /// Throws 404 if there is no such study.
  StudyFolder folder_of(const std::string& name);
  /// Of its producer. Empty if it does not run.
  std::string url_of(const std::string& name);

  /// The study file's paths are whole, and lie in `readable`.
  void create(const std::string& name, const Json& study_file, std::vector<std::string> readable);
  /// For one that does not run. `changes` may have `paused` and `stop`.
  void resume(const std::string& name, const Json& changes);
  /// Remembers those two of a running study.
  void note_changes(const std::string& name, const Json& changes);
  /// Returns once it is saved.
  void stop(const std::string& name);
  void remove(const std::string& name);

 private:
  struct Study {
    Orders orders = {};
    std::unique_ptr<StudyProcess> process = {};
    int starts = 0;
    bool checks_arguments = false;  // At its next start, against the study that exists.
    Summary summary = {};
  };
  using Lock = std::unique_lock<std::mutex>;

  StudyFolder place_of(const std::string& name) const { return {folder_.studies() / name}; }
  bool exists(const std::string& name);
  Study& find(const std::string& name);
  Json describe(const std::string& name, Study& study);
  void order(const std::string& name, Orders orders);
  void require_room() const;
  void look_after(const std::string& name, Study& study);
  void note_exit(const std::string& name, Study& study, const std::string& ending);
  void stop(const std::string& name, Lock& lock);

  const LabFolder& folder_;
  Command producer_;
  std::mutex mutex_;
  std::condition_variable exits_;
  std::map<std::string, Study> studies_;
};

}  // namespace brood::producer
