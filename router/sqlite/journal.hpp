// Carries the queue's changes to the store, off the event loop. Whatever changes while one commit
// is under way goes into the next, so many requests share one wait for the disk.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "common/event_loop.hpp"
#include "router/sqlite/queue.hpp"
#include "router/sqlite/task_file.hpp"

namespace brood::router {

class Journal {
 public:
  struct Listener {
    /// These tasks' ends are now on disk.
    std::function<void(std::vector<Task>&)> on_ended;
    /// The disk refused this new task, so it must be dropped.
    std::function<void(TaskId)> on_refused;
  };
  using Done = std::function<void(bool saved)>;

  Journal(EventLoop& loop, const Queue& queue, TaskFile& store, Listener listener);

  void note(TaskId id, bool is_new);

  /// Calls `done` once the tasks are on disk as they are now, which may be at once, or once the
  /// disk has refused. Changes to older tasks are then tried again until they are saved.
  void when_saved(const std::vector<TaskId>& ids, Done done);

  /// Runs `work` on the store's thread, and what that returns on the loop.
  void with_store(std::function<std::function<void()>(TaskFile&)> work);

  bool has_room() const { return has_room_; }
  bool is_failing() const { return failing_; }

 private:
  struct Commit {
    std::map<TaskId, bool> is_new;  // By id, which is the order that suits the store.
    std::vector<Done> waiting;
  };

  void schedule();
  void start();
  void on_saved(std::vector<TaskFile::Change>& changes);
  void on_failed(const std::string& cause);
  void tick();

  EventLoop& loop_;
  const Queue& queue_;
  TaskFile& store_;
  Listener listener_;
  Commit next_;
  Commit current_;
  bool busy_ = false;
  bool failing_ = false;
  bool has_room_;
  Timer tick_;
  SideThread thread_;
};

}  // namespace brood::router
