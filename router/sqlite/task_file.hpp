// The SQLite file with the durable tasks. Its functions block, and one thread at a time calls them.
#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <vector>

#include "common/sqlite.hpp"
#include "router/broker.hpp"

namespace brood::router {

using Date = std::chrono::system_clock::time_point;

class TaskFile {
 public:
  explicit TaskFile(const std::filesystem::path& file);

  struct Contents {
    std::vector<Task> unfinished;                      // Oldest first.
    std::vector<std::pair<std::string, TaskId>> keys;  // Of ended tasks too.
    TaskId last_id{};
  };
  Contents load();

  struct Change {
    Task task;
    bool is_new = false;
  };
  /// Has all of the changes on disk when it returns, and none if it throws.
  void save(const std::vector<Change>& changes, Date now);

  std::optional<wire::TaskStatus> find_ended(TaskId id);

  Listing list_ended(const Page& page);
  /// Removes up to `limit` tasks that ended before `date`, and gives the key of each.
  std::vector<std::string> remove_ended(Date date, int limit);

  /// False when the space that is left should be saved for results and for cleaning up.
  bool has_room();

 private:
  void save_unfinished(const Change& change);
  void save_ended(const Change& change, Date now);

  std::filesystem::path file_;
  sqlite::Database database_;
};

/// Whether the disk under `path` has more free than the last 64 MiB, or the last eighth if less.
bool disk_has_room(const std::filesystem::path& path);

}  // namespace brood::router
