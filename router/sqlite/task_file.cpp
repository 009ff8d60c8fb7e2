#include "router/sqlite/task_file.hpp"

#include <algorithm>
#include <array>

#include "common/files.hpp"
#include "common/sqlite.hpp"

namespace brood::router {
namespace {

constexpr std::int32_t application_id = 0x62726471;  // "brdq"

// A task is in `specs` and `runs` until it ends, and from then on in `outcomes`. The large spec is
// written once, and a lease rewrites only a small row. A task that never ran has no row in `runs`.
constexpr std::array<std::string_view, 2> formats{
    R"(
  CREATE TABLE specs (
    id INTEGER PRIMARY KEY,
    spec TEXT NOT NULL
  ) STRICT;
  CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    attempts INTEGER NOT NULL CHECK (attempts >= 0),
    lost_leases INTEGER NOT NULL CHECK (lost_leases >= 0),
    nonce INTEGER,
    worker TEXT,
    CHECK ((nonce IS NULL) = (worker IS NULL))
  ) STRICT;
  CREATE TABLE outcomes (
    id INTEGER PRIMARY KEY,
    ended_ms INTEGER NOT NULL,
    key TEXT NOT NULL,
    type TEXT NOT NULL,
    state TEXT NOT NULL CHECK (state = 'done' OR state = 'failed' OR state = 'cancelled'),
    attempts INTEGER NOT NULL CHECK (attempts >= 0),
    outcome TEXT NOT NULL
  ) STRICT;
  CREATE INDEX outcomes_by_age ON outcomes (ended_ms)
)",
    R"(
  ALTER TABLE runs ADD COLUMN failures TEXT NOT NULL DEFAULT '';
  ALTER TABLE outcomes ADD COLUMN details TEXT NOT NULL DEFAULT ''
)"};

std::int64_t milliseconds(Date date) {
  return std::chrono::duration_cast<std::chrono::milliseconds>(date.time_since_epoch()).count();
}

}  // namespace

TaskFile::TaskFile(const fs::path& file)
    : file_(fs::absolute(file)), database_(file, sqlite::Database::Mode::write) {
  database_.script("PRAGMA locking_mode = EXCLUSIVE");
  database_.migrate(application_id, "a brood router's store", formats);
  database_.script("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL");
}

TaskFile::Contents TaskFile::load() {
  Contents contents;
  auto tasks = database_.query(
      "SELECT id, spec, attempts, lost_leases, nonce, worker, failures "
      "FROM specs LEFT JOIN runs USING (id) ORDER BY id");
  while (tasks.next()) {
    const auto attempts = static_cast<int>(tasks.integer(2));
    Task& task = contents.unfinished.emplace_back(Task{
        .id = TaskId{tasks.integer(0)},
        .spec =
            std::make_shared<wire::TaskSpec>(wire::TaskSpec::read(raw_json::Object(tasks.text(1)))),
        .state = tasks.is_null(4) ? wire::State::queued : wire::State::running,
        .attempts = attempts,
        .lost_leases = static_cast<int>(tasks.integer(3)),
        .failures = Failures::from_text(tasks.text(6), attempts),
        .nonce = static_cast<std::uint64_t>(tasks.integer(4)),
        .worker = tasks.text(5)});
    task.avoided = task.failures.workers();
    if (!task.spec->key.empty()) contents.keys.emplace_back(task.spec->key, task.id);
  }
  for (auto keys = database_.query("SELECT key, id FROM outcomes WHERE key != ''"); keys.next();) {
    contents.keys.emplace_back(keys.text(0), TaskId{keys.integer(1)});
  }
  contents.last_id = TaskId{std::max(database_.integer("SELECT max(id) FROM specs"),
                                     database_.integer("SELECT max(id) FROM outcomes"))};
  return contents;
}

void TaskFile::save(const std::vector<Change>& changes, Date now) {
  database_.transaction([&] {
    for (const Change& change : changes) {
      if (has_ended(change.task.state)) {
        save_ended(change, now);
      } else {
        save_unfinished(change);
      }
    }
  });
}

std::optional<wire::TaskStatus> TaskFile::find_ended(TaskId id) {
  auto row =
      database_.query("SELECT type, state, attempts, outcome, details FROM outcomes WHERE id = ?",
                      static_cast<std::int64_t>(id));
  if (!row.next()) return std::nullopt;
  return wire::TaskStatus{.id = text_of(id),
                          .type = row.text(0),
                          .state = wire::state_named(row.text(1)),
                          .attempts = static_cast<int>(row.integer(2)),
                          .outcome = row.text(3),
                          .details = row.text(4)};
}

Listing TaskFile::list_ended(const Page& page) {
  Listing tasks;
  if (page.state && !has_ended(*page.state)) return tasks;
  for (auto row = database_.query("SELECT id, type, state, attempts FROM outcomes WHERE id > ? AND "
                                  "? IN ('', type) AND ? IN ('', state) ORDER BY id LIMIT ?",
                                  static_cast<std::int64_t>(page.after), page.type,
                                  page.state ? name_of(*page.state) : "", page.size);
       row.next();) {
    const TaskId id{row.integer(0)};
    tasks[id] = {text_of(id), row.text(1), wire::state_named(row.text(2)),
                 static_cast<int>(row.integer(3))};
  }
  return tasks;
}

std::vector<std::string> TaskFile::remove_ended(Date date, int limit) {
  std::vector<std::string> keys;
  auto removed = database_.query(
      "DELETE FROM outcomes WHERE id IN (SELECT id FROM outcomes WHERE ended_ms < ? LIMIT ?) "
      "RETURNING key",
      milliseconds(date), limit);
  while (removed.next()) keys.push_back(removed.text(0));
  return keys;
}

bool TaskFile::has_room() {
  // The file never shrinks, but the pages of removed tasks are used again.
  return disk_has_room(file_) ||
         database_.integer("PRAGMA freelist_count") > database_.integer("PRAGMA page_count") / 4;
}

void TaskFile::save_unfinished(const Change& change) {
  const Task& task = change.task;
  const auto id = static_cast<std::int64_t>(task.id);
  if (change.is_new)
    database_.run("INSERT INTO specs VALUES (?, ?)", id, wire::to_text(*task.spec));
  if (task.worker.empty()) return;  // It has not run since it was submitted or loaded.
  const bool running = task.state == wire::State::running;
  database_.run("REPLACE INTO runs VALUES (?, ?, ?, ?, ?, ?)", id, task.attempts, task.lost_leases,
                running ? std::optional(task.nonce) : std::nullopt,
                running ? std::optional<std::string_view>(task.worker) : std::nullopt,
                task.failures.to_text());
}

void TaskFile::save_ended(const Change& change, Date now) {
  const Task& task = change.task;
  const auto id = static_cast<std::int64_t>(task.id);
  database_.run("DELETE FROM specs WHERE id = ?", id);
  database_.run("DELETE FROM runs WHERE id = ?", id);
  database_.run("REPLACE INTO outcomes VALUES (?, ?, ?, ?, ?, ?, ?, ?)", id, milliseconds(now),
                task.spec->key, task.spec->type, name_of(task.state), task.attempts, task.outcome,
                task.details);
}

bool disk_has_room(const fs::path& path) {
  std::error_code unknown;
  const fs::space_info space = fs::space(path, unknown);
  return unknown || space.available > std::min<std::uintmax_t>(64 << 20, space.capacity / 8);
}

}  // namespace brood::router
