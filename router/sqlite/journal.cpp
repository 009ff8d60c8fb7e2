#include "router/sqlite/journal.hpp"

#include <algorithm>

#include "common/log.hpp"

namespace brood::router {

Journal::Journal(EventLoop& loop, const Queue& queue, TaskFile& store, Listener listener)
    : loop_(loop),
      queue_(queue),
      store_(store),
      listener_(std::move(listener)),
      has_room_(store.has_room()),
      tick_(loop) {
  tick_.repeat(Seconds(0.5), [this] { tick(); });
}

void Journal::note(TaskId id, bool is_new) {
  next_.is_new[id] |= is_new;
  if (!failing_) schedule();
}

void Journal::when_saved(const std::vector<TaskId>& ids, Done done) {
  const auto holds_any = [&](const Commit& commit) {
    return std::ranges::any_of(ids, [&](TaskId id) { return commit.is_new.contains(id); });
  };
  if (holds_any(next_)) {
    next_.waiting.push_back(std::move(done));
    schedule();
  } else if (holds_any(current_)) {
    current_.waiting.push_back(std::move(done));
  } else {
    done(true);
  }
}

void Journal::with_store(std::function<std::function<void()>(TaskFile&)> work) {
  thread_.post([this, work = std::move(work)] { loop_.post(work(store_)); });
}

// Posted, so that the other requests of this turn of the loop join in.
void Journal::schedule() {
  if (!next_.is_new.empty() && !std::exchange(busy_, true)) loop_.post([this] { start(); });
}

void Journal::start() {
  current_ = std::exchange(next_, {});
  const auto changes = std::make_shared<std::vector<TaskFile::Change>>();
  changes->reserve(current_.is_new.size());
  for (const auto& [id, is_new] : current_.is_new) {
    if (const Task* task = queue_.find(id)) changes->push_back({.task = *task, .is_new = is_new});
  }
  with_store([this, changes](TaskFile& store) -> std::function<void()> {
    try {
      store.save(*changes, std::chrono::system_clock::now());
      return [this, changes, has_room = store.has_room()] {
        has_room_ = has_room;
        on_saved(*changes);
      };
    } catch (const std::exception& error) {
      return [this, cause = std::string(error.what())] { on_failed(cause); };
    }
  });
}

void Journal::on_saved(std::vector<TaskFile::Change>& changes) {
  if (std::exchange(failing_, false)) log::info("the store takes writes again");
  const Commit commit = std::exchange(current_, {});
  busy_ = false;
  // The disk is the slow part, so it gets its next commit before this one's answers go out.
  if (!next_.is_new.empty()) {
    busy_ = true;
    start();
  }
  for (const Done& done : commit.waiting) done(true);
  std::vector<Task> ended;
  for (TaskFile::Change& change : changes) {
    if (has_ended(change.task.state)) ended.push_back(std::move(change.task));
  }
  listener_.on_ended(ended);
}

// The next commit may build on the failed one, so it fails with it.
void Journal::on_failed(const std::string& cause) {
  if (!std::exchange(failing_, true)) log::warn("{}; refusing new work until that changes", cause);
  busy_ = false;
  Commit failed = std::exchange(current_, {});
  for (const auto& [id, is_new] : failed.is_new) next_.is_new[id] |= is_new;
  std::erase_if(next_.is_new, [&](const auto& entry) {
    if (entry.second) listener_.on_refused(entry.first);
    return entry.second;
  });
  std::ranges::move(std::exchange(next_.waiting, {}), std::back_inserter(failed.waiting));
  for (const Done& done : failed.waiting) done(false);
}

void Journal::tick() {
  schedule();
  if (has_room_) return;
  with_store([this](TaskFile& store) {
    return [this, has_room = store.has_room()] { has_room_ = has_room; };
  });
}

}  // namespace brood::router
