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

struct Backlog {
  Lane lane;
  std::uint64_t first_ticket = 0;
  std::size_t tasks = 0;  // Counted up to a limit.
};
/// The lanes in which tasks wait, in order.
std::vector<Backlog> backlogs(Connection& database, std::size_t count_limit);

/// Passes over tasks that another router is taking.
std::vector<Task> take(Connection& database, const LeaseRequest& request, Random& random);
/// Gives those of the leases that no longer hold.
std::vector<std::string> renew(Connection& database, const std::vector<std::string>& leases);

/// Those that have not ended. They come without payloads.
std::map<TaskId, Task> lock_tasks(Connection& database, const std::vector<TaskId>& ids);
/// Ends the leases that are overdue, and gives their tasks. No heartbeat could arrive before the
/// connection was made, so none counts as older.
std::vector<Task> expire(Connection& database, const QueueRules& rules);
/// For locked tasks that have left the state `running`, or have ended.
void save(Connection& database, const std::vector<Task>& tasks);

Sighting find(Connection& database, const std::vector<TaskId>& ids);
/// All but its workers and counts.
Survey survey(Connection& database);

void hold(Connection& database, const std::vector<TaskId>& ids);
/// Removes `ids`, and some of those that ended over `retention` ago or were held over `holding`
/// ago.
void remove(Connection& database, const std::vector<TaskId>& ids, Seconds retention,
            Seconds holding);

}  // namespace brood::router::postgres
