// A study's folder while the study is being opened. A start that fails leaves nothing behind.
#pragma once

#include <vector>

#include "common/time.hpp"
#include "producer/store/folder.hpp"

namespace brood::producer {

class PendingFolder {
 public:
  /// Locks the folder, and first makes it if need be: with no path, a new `brood-study-N`.
  /// It waits up to `patience` for another brood to let go of the folder.
  PendingFolder(fs::path path, Seconds patience);
  PendingFolder(const PendingFolder&) = delete;
  PendingFolder& operator=(const PendingFolder&) = delete;
  /// Removes all that it made, unless `keep` was called.
  ~PendingFolder();

  const StudyFolder& folder() const { return folder_; }
  /// An empty folder on the same disk, which `keep` removes.
  fs::path staging();
  /// Says that a new study's files follow, and removes those of a start that was cut off.
  void begin_study();
  /// The study is on disk. The lock stays for as long as this lives.
  void keep();

 private:
  std::vector<fs::path> study_files() const;
  void remove_study_files() const;
  void remove_made_folders() const;

  StudyFolder folder_;
  std::vector<fs::path> made_folders_;  // The innermost first.
  Descriptor lock_;
  bool began_study_ = false;
};

}  // namespace brood::producer
