// The queue in SQL. Rows are locked and read, `Task` makes the change, and they are written back,
// so both stores follow one set of rules. Call these inside a transaction.
#pragma once

#include "router/broker.hpp"
#include "router/postgres/connection.hpp"

namespace brood::router::postgres {

struct Insertion {
  std::vector<TaskId> ids;
  std::size_t fresh = 0;
};
/// `held` tasks are removed unless `hold` is called for them in time.
Insertion insert(Connection& database, const std::vector<wire::TaskSpec>& specs, bool held);
/// How many of `specs` have no key of a task that is kept.
std::size_t count_fresh(Connection& database, const std::vector<wire::TaskSpec>& specs);
std::size_t count_unfinished(Connection& database);

/// Those that have not ended. They come without payloads.
std::map<TaskId, Task> lock_tasks(Connection& database, const std::vector<TaskId>& ids);
/// Ends the leases that are overdue, and gives their tasks. No heartbeat could arrive before the
/// connection was made, so none counts as older.
std::vector<Task> expire(Connection& database, const QueueRules& rules, const Retries& retries);
/// Plans the retries of some waiting tasks after `last_planned` anew, and moves that on. Gives the
/// tasks that changed.
std::vector<Task> plan_retries(Connection& database, const Retries& retries, TaskId& last_planned);
/// For locked tasks that are queued again, or have ended.
void save(Connection& database, const std::vector<Task>& tasks);

struct Reported {
  std::vector<Task> tasks;
  std::vector<wire::Report::Kind> kinds;  // One for each task.
  std::vector<std::string> lost;
};
Reported apply(Connection& database, const std::vector<wire::Report>& reports,
               const Retries& retries);

Lookup find(Connection& database, const std::vector<TaskId>& ids);
Listing list(Connection& database, const Page& page);
/// Only its tasks.
Overview overview(Connection& database);

void hold(Connection& database, const std::vector<TaskId>& ids);
/// Removes `ids`, and some of those that ended over `retention` ago or were held over `holding`
/// ago.
void remove(Connection& database, const std::vector<TaskId>& ids, Seconds retention,
            Seconds holding);

}  // namespace brood::router::postgres
