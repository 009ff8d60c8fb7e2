// Where durable tasks are kept. Its functions block, and one thread at a time calls them.
#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "router/task.hpp"

namespace brood::router {

using Date = std::chrono::system_clock::time_point;

class Store {
 public:
  virtual ~Store() = default;

  struct Contents {
    std::vector<Task> unfinished;                      // Oldest first.
    std::vector<std::pair<std::string, TaskId>> keys;  // Of ended tasks too.
    TaskId last_id{};
  };
  virtual Contents load() = 0;

  struct Change {
    Task task;
    bool is_new = false;
  };
  /// Has all of the changes on disk when it returns, and none if it throws.
  virtual void save(const std::vector<Change>& changes, Date now) = 0;

  virtual std::optional<wire::TaskStatus> find_ended(TaskId id) = 0;

  /// Removes up to `limit` tasks that ended before `date`, and gives the key of each.
  virtual std::vector<std::string> remove_ended(Date date, int limit) = 0;

  /// False when the space that is left should be saved for results and for cleaning up.
  virtual bool has_room() = 0;
};

std::unique_ptr<Store> open_sqlite_store(const std::filesystem::path& file);

/// Whether the disk under `path` has more free than the last 64 MiB, or the last eighth if less.
bool disk_has_room(const std::filesystem::path& path);

}  // namespace brood::router
