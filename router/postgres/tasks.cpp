#include "router/postgres/tasks.hpp"

#include <algorithm>

#include "router/postgres/columns.hpp"

namespace brood::router::postgres {
namespace {

constexpr std::int64_t removals_at_once = 5000;
constexpr std::int64_t retries_at_once = 1000;

std::map<std::string, TaskId> ids_by_key(Connection& database,
                                         const std::vector<wire::TaskSpec>& specs) {
  auto keys = column<Texts>(specs, &wire::TaskSpec::key);
  std::erase(keys, "");
  std::map<std::string, TaskId> ids;
  if (keys.empty()) return ids;
  for (const Row& row : database.run("SELECT key, id FROM tasks WHERE key = ANY($1)", {keys}))
    ids.emplace(row.text(0), TaskId{row.integer(1)});
  return ids;
}

/// `row` has the columns that `lock_tasks` selects.
Task locked_task(const Row& row) {
  const auto attempts = static_cast<int>(row.integer(3));
  return {.id = TaskId{row.integer(0)},
          .spec = spec_from(row.text(1)),
          .state = wire::state_named(row.text(2)),
          .attempts = attempts,
          .lost_leases = static_cast<int>(row.integer(4)),
          .failures = Failures::from_text(row.text(10), attempts),
          .avoided = avoided_from(row.text(11)),
          .ticket = static_cast<std::uint64_t>(row.integer(5)),
          .nonce = static_cast<std::uint64_t>(row.integer(6)),
          .worker = row.text(7),
          .started = ms_ago(row.integer(8)),
          .last_heartbeat = ms_ago(row.integer(9))};
}

/// `row` has the columns that `find` selects.
wire::TaskStatus found_status(const Row& row) {
  return {.id = text_of(TaskId{row.integer(0)}),
          .type = row.text(1),
          .state = wire::state_named(row.text(2)),
          .attempts = static_cast<int>(row.integer(3)),
          .outcome = row.text(4),
          .details = row.text(5)};
}

}  // namespace

Insertion insert(Connection& database, const std::vector<wire::TaskSpec>& specs, bool held) {
  using Spec = wire::TaskSpec;
  const std::vector<TaskId> ids = ids_in(
      database.run("SELECT nextval('tickets') FROM generate_series(1, $1)", {std::ssize(specs)}));
  const auto queue_of = [](const Spec& spec) { return queue_text(QueueKey::of(spec)); };
  const auto timeout_of = [](const Spec& spec) { return in_ms(spec.timeout.value_or(Seconds(0))); };
  const auto inserted = database.run(
      R"(WITH added AS (
           INSERT INTO tasks (id, ticket, key, type, task_group, queue, terms, payload, timeout, held)
           SELECT id, id, nullif(key, ''), type, task_group, queue, terms, payload,
                  nullif(timeout, 0) * interval '1 ms', CASE $9 WHEN 1 THEN now() END
           FROM unnest($1, $2, $3, $4, $5, $6, $7, $8)
                AS new(id, key, type, task_group, queue, terms, payload, timeout)
           ON CONFLICT (key) WHERE key IS NOT NULL DO NOTHING RETURNING id)
         SELECT count(*), pg_notify('brood_queued', '') FROM added)",
      {numbers_of(ids), column<Texts>(specs, &Spec::key), column<Texts>(specs, &Spec::type),
       column<Texts>(specs, &Spec::group), column<Texts>(specs, queue_of),
       column<Texts>(specs, terms_of), column<Texts>(specs, &Spec::payload),
       column<Numbers>(specs, timeout_of), held ? 1 : 0});
  Insertion insertion{.ids = ids, .fresh = static_cast<std::size_t>(inserted.front().integer(0))};
  if (insertion.fresh == specs.size()) return insertion;
  const auto known = ids_by_key(database, specs);
  for (std::size_t i = 0; i < specs.size(); ++i) {
    if (const auto found = known.find(specs[i].key); found != known.end())
      insertion.ids[i] = found->second;
  }
  return insertion;
}

std::size_t count_fresh(Connection& database, const std::vector<wire::TaskSpec>& specs) {
  const auto known = ids_by_key(database, specs);
  return std::ranges::count_if(specs, [&](const auto& spec) { return !known.contains(spec.key); });
}

std::size_t count_unfinished(Connection& database) {
  return database
      .run(
          "SELECT (SELECT count(*) FROM tasks WHERE state = 'queued') + "
          "(SELECT count(*) FROM tasks WHERE state = 'running')")
      .front()
      .integer(0);
}

std::map<TaskId, Task> lock_tasks(Connection& database, const std::vector<TaskId>& ids) {
  std::map<TaskId, Task> tasks;
  for (const Row& row : database.run(
           R"(SELECT id, terms, state, attempts, lost_leases, ticket, nonce, worker,
                     (extract(epoch FROM now() - started) * 1000)::bigint,
                     (extract(epoch FROM now() - heard) * 1000)::bigint, failures, avoided
              FROM tasks WHERE id = ANY($1) AND payload IS NOT NULL ORDER BY id FOR UPDATE)",
           {numbers_of(ids)})) {
    tasks.emplace(TaskId{row.integer(0)}, locked_task(row));
  }
  return tasks;
}

std::vector<Task> expire(Connection& database, const QueueRules& rules, const Retries& retries) {
  const auto overdue = database.run(
      R"(SELECT id FROM tasks
         WHERE state = 'running' AND (heard < now() - $1 * interval '1 ms' OR
                                      started + timeout < now() - $2 * interval '1 ms')
         FOR UPDATE SKIP LOCKED)",
      {in_ms(rules.heartbeat_timeout), in_ms(rules.timeout_grace)});
  std::vector<Task> expired;
  for (auto& [id, task] : lock_tasks(database, ids_in(overdue))) {
    task.last_heartbeat = std::max(task.last_heartbeat, database.connected());
    if (!task.is_overdue(Clock::now(), rules)) continue;
    task.expire(Clock::now(), rules, retries);
    expired.push_back(std::move(task));
  }
  save(database, expired);
  return expired;
}

std::vector<Task> plan_retries(Connection& database, const Retries& retries, TaskId& last_planned) {
  const std::vector<TaskId> ids = ids_in(database.run(
      R"(SELECT id FROM tasks WHERE state = 'queued' AND avoided IS NOT NULL AND id > $1
         ORDER BY id LIMIT $2 FOR UPDATE SKIP LOCKED)",
      {static_cast<std::int64_t>(last_planned), retries_at_once}));
  last_planned = std::ssize(ids) == retries_at_once ? ids.back() : TaskId{};
  std::vector<Task> changed;
  if (ids.empty()) return changed;
  for (auto& [id, task] : lock_tasks(database, ids)) {
    const WorkerIds avoided = task.avoided;
    task.plan_retry(retries);
    if (task.avoided != avoided) changed.push_back(std::move(task));
  }
  save(database, changed);
  return changed;
}

void save(Connection& database, const std::vector<Task>& tasks) {
  if (tasks.empty()) return;
  database.run(
      R"(UPDATE tasks
         SET state = encode(new.state, 'escape'), attempts = new.attempts,
             lost_leases = new.lost_leases, nonce = NULL,
             failures = nullif(new.failures, ''), avoided = nullif(new.avoided, ''),
             ticket = coalesce(nullif(new.ticket, 0), nextval('tickets')),
             payload = CASE WHEN new.state = 'queued' THEN payload END,
             outcome = CASE WHEN new.state <> 'queued' THEN new.outcome END,
             details = nullif(new.details, ''),
             ended = CASE WHEN new.state <> 'queued' THEN now() END
         FROM unnest($1, $2, $3, $4, $5, $6, $7, $8, $9)
              AS new(id, state, attempts, lost_leases, ticket, outcome, failures, avoided, details)
         WHERE tasks.id = new.id
         RETURNING CASE WHEN ended IS NOT NULL THEN pg_notify('brood_ended', to_hex(tasks.id))
                        WHEN tasks.avoided IS NOT NULL THEN pg_notify('brood_queued', 'retry')
                        ELSE pg_notify('brood_queued', '') END)",
      {column<Numbers>(tasks, &Task::id),
       column<Texts>(tasks, [](const Task& task) { return name_of(task.state); }),
       column<Numbers>(tasks, &Task::attempts), column<Numbers>(tasks, &Task::lost_leases),
       column<Numbers>(tasks, &Task::ticket), column<Texts>(tasks, &Task::outcome),
       column<Texts>(tasks, [](const Task& task) { return task.failures.to_text(); }),
       column<Texts>(tasks, [](const Task& task) { return avoided_text(task.avoided); }),
       column<Texts>(tasks, &Task::details)});
}

Reported apply(Connection& database, const std::vector<wire::Report>& reports,
               const Retries& retries) {
  const auto ids = column<std::vector<TaskId>>(
      reports, [](const wire::Report& report) { return lease_id_from(report.lease).task; });
  std::map<TaskId, Task> locked = lock_tasks(database, ids);
  Reported reported;
  for (const wire::Report& report : reports) {
    const LeaseId lease = lease_id_from(report.lease);
    const auto found = locked.find(lease.task);
    if (found == locked.end() || !found->second.is_held_by(lease)) {
      reported.lost.push_back(report.lease);
      continue;
    }
    found->second.report(report, Clock::now(), retries);
    reported.tasks.push_back(std::move(locked.extract(found).mapped()));
    reported.kinds.push_back(report.kind);
  }
  save(database, reported.tasks);
  return reported;
}

Lookup find(Connection& database, const std::vector<TaskId>& ids) {
  // Outcomes beyond the size of one answer are left for the next.
  const auto rows = database.run(
      R"(SELECT id, type, state, attempts,
                CASE WHEN sum(length(outcome)) OVER (ORDER BY place) - length(outcome) < $2
                     THEN outcome END, details
         FROM unnest($1) WITH ORDINALITY AS wanted(id, place) LEFT JOIN tasks USING (id)
         ORDER BY place)",
      {numbers_of(ids), static_cast<std::int64_t>(wire::max_value_bytes)});
  Lookup lookup;
  for (const Row& row : rows) {
    const TaskId id{row.integer(0)};
    const bool is_known = !row.is_null(1);
    const bool has_outcome = !row.is_null(4);
    if (!is_known) {
      lookup.unknown.push_back(id);
    } else if (has_outcome) {
      lookup.ended.push_back(found_status(row));
    } else if (id == ids.front() || row.text(2) == name_of(wire::State::running)) {
      lookup.unfinished = found_status(row);
    }
  }
  return lookup;
}

Listing list(Connection& database, const Page& page) {
  Listing tasks;
  for (const Row& row : database.run(
           R"(SELECT id, type, state, attempts, ''::bytea, ''::bytea FROM tasks
              WHERE id > $1 AND held IS NULL AND $2 IN ('', type) AND convert_from($3, 'UTF8') IN ('', state)
              ORDER BY id LIMIT $4)",
           {static_cast<std::int64_t>(page.after), page.type,
            std::string(page.state ? name_of(*page.state) : ""),
            static_cast<std::int64_t>(page.size)}))
    tasks[TaskId{row.integer(0)}] = found_status(row);
  return tasks;
}

Overview overview(Connection& database) {
  Overview all;
  for (const Row& row :
       database.run("SELECT queue, count(*) FROM tasks WHERE state = 'queued' GROUP BY queue")) {
    all.waiting[queue_from(row.text(0))] = row.integer(1);
  }
  for (const Row& row : database.run(
           R"(SELECT id, type, worker, (extract(epoch FROM now() - started) * 1000)::bigint
              FROM tasks WHERE state = 'running')")) {
    all.running.push_back({.id = TaskId{row.integer(0)},
                           .type = row.text(1),
                           .worker = row.text(2),
                           .started = ms_ago(row.integer(3))});
  }
  return all;
}

void hold(Connection& database, const std::vector<TaskId>& ids) {
  database.run("UPDATE tasks SET held = now() WHERE id = ANY($1)", {numbers_of(ids)});
}

void remove(Connection& database, const std::vector<TaskId>& ids, Seconds retention,
            Seconds holding) {
  database.run(
      R"(DELETE FROM tasks WHERE id = ANY($1 ||
           ARRAY(SELECT id FROM tasks WHERE ended < now() - $2 * interval '1 ms'
                 LIMIT $4 FOR UPDATE SKIP LOCKED) ||
           ARRAY(SELECT id FROM tasks WHERE held < now() - $3 * interval '1 ms'
                 LIMIT $4 FOR UPDATE SKIP LOCKED)))",
      {numbers_of(ids), in_ms(retention), in_ms(holding), removals_at_once});
}

}  // namespace brood::router::postgres
