#include "router/postgres/tasks.hpp"

#include <algorithm>

namespace brood::router::postgres {
namespace {

using Numbers = std::vector<std::int64_t>;
using Texts = std::vector<std::string>;

constexpr std::int64_t removals_at_once = 5000;

/// One value from each item, as an array for `unnest`.
template <class Array, class Items, class Read>
Array column(const Items& items, const Read& read) {
  Array values;
  values.reserve(items.size());
  for (const auto& item : items)
    values.push_back(static_cast<Array::value_type>(std::invoke(read, item)));
  return values;
}

Numbers numbers_of(const std::vector<TaskId>& ids) { return column<Numbers>(ids, std::identity()); }

std::int64_t in_ms(Seconds time) { return std::llround(time.count() * 1000); }
Time ms_ago(std::int64_t milliseconds) {
  return Clock::now() - std::chrono::milliseconds(milliseconds);
}

std::string terms_of(const wire::TaskSpec& spec) {
  return wire::to_text(wire::TaskSpec{.type = spec.type,
                                      .payload = "null",
                                      .max_attempts = spec.max_attempts,
                                      .timeout = spec.timeout,
                                      .needs = spec.needs,
                                      .blobs = spec.blobs});
}

std::shared_ptr<wire::TaskSpec> spec_from(const std::string& terms, std::string payload = {}) {
  auto spec = std::make_shared<wire::TaskSpec>(wire::TaskSpec::read(raw_json::Object(terms)));
  spec->payload = std::move(payload);
  return spec;
}

std::string lane_text(const Lane& lane) {
  return fmt::format(R"({{"type":{},"group":{},"needs":{}}})", raw_json::quote(lane.type),
                     raw_json::quote(lane.group), wire::to_text(lane.needs));
}

Lane lane_from(const std::string& text) {
  const raw_json::Object in(text);
  return {.type = in.required_text("type"),
          .group = in.required_text("group"),
          .needs = wire::Resources::read(raw_json::Object(in.at("needs")))};
}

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

/// How many tasks to take from each backlog, if they were handed out one by one.
std::vector<std::size_t> share_out(Connection& database, const std::vector<Backlog>& open,
                                   std::size_t tasks, Random& random) {
  RunningByGroup running;
  if (open.size() > 1) {
    for (const Row& row : database.run(
             "SELECT task_group, count(*) FROM tasks WHERE state = 'running' GROUP BY 1")) {
      running[row.text(0)] = row.integer(1);
    }
  }
  std::vector<std::size_t> shares(open.size());
  for (; tasks > 0; --tasks) {
    Turn<std::size_t> turn(running, random);
    for (std::size_t i = 0; i < open.size(); ++i) {
      if (shares[i] < open[i].tasks) turn.consider(open[i].lane, open[i].first_ticket, i);
    }
    const auto chosen = turn.chosen();
    if (!chosen) break;
    ++shares[*chosen];
    ++running[open[*chosen].lane.group];
  }
  return shares;
}

/// `row` has the columns that `lock_tasks` selects.
Task locked_task(const Row& row) {
  return {.id = TaskId{row.integer(0)},
          .spec = spec_from(row.text(1)),
          .state = wire::state_named(row.text(2)),
          .attempts = static_cast<int>(row.integer(3)),
          .lost_leases = static_cast<int>(row.integer(4)),
          .ticket = static_cast<std::uint64_t>(row.integer(5)),
          .nonce = static_cast<std::uint64_t>(row.integer(6)),
          .worker = row.text(7),
          .started = ms_ago(row.integer(8)),
          .last_heartbeat = ms_ago(row.integer(9))};
}

}  // namespace

Insertion insert(Connection& database, const std::vector<wire::TaskSpec>& specs, bool held) {
  using Spec = wire::TaskSpec;
  const auto ids = column<Numbers>(
      database.run("SELECT nextval('tickets') FROM generate_series(1, $1)", {std::ssize(specs)}),
      [](const Row& row) { return row.integer(0); });
  const auto inserted = database.run(
      R"(WITH added AS (
           INSERT INTO tasks (id, ticket, key, type, task_group, lane, terms, payload, timeout, held)
           SELECT id, id, nullif(key, ''), type, task_group, lane, terms, payload,
                  nullif(timeout, 0) * interval '1 ms', CASE $9 WHEN 1 THEN now() END
           FROM unnest($1, $2, $3, $4, $5, $6, $7, $8)
                AS new(id, key, type, task_group, lane, terms, payload, timeout)
           ON CONFLICT (key) WHERE key IS NOT NULL DO NOTHING RETURNING id)
         SELECT count(*), pg_notify('brood_queued', '') FROM added)",
      {ids, column<Texts>(specs, &Spec::key), column<Texts>(specs, &Spec::type),
       column<Texts>(specs, &Spec::group),
       column<Texts>(specs, [](const Spec& spec) { return lane_text(Lane::of(spec)); }),
       column<Texts>(specs, terms_of), column<Texts>(specs, &Spec::payload),
       column<Numbers>(specs,
                       [](const Spec& spec) { return in_ms(spec.timeout.value_or(Seconds(0))); }),
       held ? 1 : 0});
  Insertion insertion{.ids = column<std::vector<TaskId>>(ids, std::identity()),
                      .fresh = static_cast<std::size_t>(inserted.front().integer(0))};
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

// It hops from lane to lane in the index, so the length of the queue does not matter.
std::vector<Backlog> backlogs(Connection& database, std::size_t count_limit) {
  auto all = column<std::vector<Backlog>>(
      database.run(
          R"(WITH RECURSIVE heads AS (
               (SELECT lane, ticket FROM tasks WHERE state = 'queued' ORDER BY lane, ticket LIMIT 1)
               UNION ALL
               SELECT next.* FROM heads, LATERAL (
                 SELECT lane, ticket FROM tasks WHERE state = 'queued' AND lane > heads.lane
                 ORDER BY lane, ticket LIMIT 1) AS next)
             SELECT lane, ticket, (
               SELECT count(*) FROM (
                 SELECT FROM tasks
                 WHERE state = 'queued' AND lane = heads.lane AND ticket >= heads.ticket
                 LIMIT $1) AS some_tasks)
             FROM heads)",
          {static_cast<std::int64_t>(count_limit)}),
      [](const Row& row) {
        return Backlog{.lane = lane_from(row.text(0)),
                       .first_ticket = static_cast<std::uint64_t>(row.integer(1)),
                       .tasks = static_cast<std::size_t>(row.integer(2))};
      });
  std::ranges::sort(all, {}, &Backlog::lane);
  return all;
}

std::vector<Task> take(Connection& database, const LeaseRequest& request, Random& random) {
  std::vector<Backlog> open = backlogs(database, request.max_tasks);
  std::erase_if(open, [&](const Backlog& backlog) { return !backlog.lane.suits(request.worker); });
  const std::vector<std::size_t> shares = share_out(database, open, request.max_tasks, random);
  const std::uint64_t nonce = random.next();
  std::vector<Task> tasks;
  std::int64_t room = wire::max_value_bytes;
  for (std::size_t i = 0; i < open.size(); ++i) {
    if (shares[i] == 0) continue;
    for (const Row& row : database.run(
             R"(WITH next AS (
                  SELECT id, ticket, length(payload) AS size FROM tasks
                  WHERE state = 'queued' AND lane = $1 AND ticket >= $2
                  ORDER BY ticket LIMIT $3 FOR UPDATE SKIP LOCKED),
                sized AS (SELECT id, sum(size) OVER (ORDER BY ticket) - size AS ahead FROM next)
                UPDATE tasks
                SET state = 'running', nonce = $5, worker = $6, started = now(), heard = now()
                FROM sized WHERE tasks.id = sized.id AND ahead < $4
                RETURNING tasks.id, terms, payload)",
             {lane_text(open[i].lane), static_cast<std::int64_t>(open[i].first_ticket),
              static_cast<std::int64_t>(shares[i]), room, static_cast<std::int64_t>(nonce),
              request.worker.id})) {
      tasks.push_back({.id = TaskId{row.integer(0)},
                       .spec = spec_from(row.text(1), row.text(2)),
                       .nonce = nonce});
      room -= std::ssize(tasks.back().spec->payload);
    }
  }
  return tasks;
}

std::vector<std::string> renew(Connection& database, const std::vector<std::string>& leases) {
  const auto ids = column<std::vector<LeaseId>>(leases, lease_id_from);
  return column<Texts>(
      database.run(
          R"(WITH lease AS (SELECT * FROM unnest($1, $2, $3) AS given(id, nonce, text)),
               renewed AS (
                 UPDATE tasks SET heard = now() FROM lease
                 WHERE tasks.id = lease.id AND tasks.nonce = lease.nonce RETURNING lease.text)
             SELECT text FROM lease EXCEPT SELECT text FROM renewed)",
          {column<Numbers>(ids, &LeaseId::task), column<Numbers>(ids, &LeaseId::nonce), leases}),
      [](const Row& row) { return row.text(0); });
}

std::map<TaskId, Task> lock_tasks(Connection& database, const std::vector<TaskId>& ids) {
  std::map<TaskId, Task> tasks;
  for (const Row& row : database.run(
           R"(SELECT id, terms, state, attempts, lost_leases, ticket, nonce, worker,
                     (extract(epoch FROM now() - started) * 1000)::bigint,
                     (extract(epoch FROM now() - heard) * 1000)::bigint
              FROM tasks WHERE id = ANY($1) AND payload IS NOT NULL ORDER BY id FOR UPDATE)",
           {numbers_of(ids)})) {
    tasks.emplace(TaskId{row.integer(0)}, locked_task(row));
  }
  return tasks;
}

std::vector<Task> expire(Connection& database, const QueueRules& rules) {
  const auto ids =
      column<std::vector<TaskId>>(database.run(
                                      R"(SELECT id FROM tasks
             WHERE state = 'running' AND (heard < now() - $1 * interval '1 ms' OR
                                          started + timeout < now() - $2 * interval '1 ms')
             FOR UPDATE SKIP LOCKED)",
                                      {in_ms(rules.heartbeat_timeout), in_ms(rules.timeout_grace)}),
                                  [](const Row& row) { return row.integer(0); });
  std::vector<Task> expired;
  for (auto& [id, task] : lock_tasks(database, ids)) {
    task.last_heartbeat = std::max(task.last_heartbeat, database.connected());
    if (task.is_overdue(Clock::now(), rules))
      expired.emplace_back(task).expire(Clock::now(), rules);
  }
  save(database, expired);
  return expired;
}

void save(Connection& database, const std::vector<Task>& tasks) {
  if (tasks.empty()) return;
  database.run(
      R"(UPDATE tasks
         SET state = encode(new.state, 'escape'), attempts = new.attempts,
             lost_leases = new.lost_leases, nonce = NULL,
             ticket = coalesce(nullif(new.ticket, 0), nextval('tickets')),
             payload = CASE WHEN new.state = 'queued' THEN payload END,
             outcome = CASE WHEN new.state <> 'queued' THEN new.outcome END,
             ended = CASE WHEN new.state <> 'queued' THEN now() END
         FROM unnest($1, $2, $3, $4, $5, $6)
              AS new(id, state, attempts, lost_leases, ticket, outcome)
         WHERE tasks.id = new.id
         RETURNING CASE WHEN ended IS NULL THEN pg_notify('brood_queued', '')
                        ELSE pg_notify('brood_ended', to_hex(tasks.id)) END)",
      {column<Numbers>(tasks, &Task::id),
       column<Texts>(tasks, [](const Task& task) { return name_of(task.state); }),
       column<Numbers>(tasks, &Task::attempts), column<Numbers>(tasks, &Task::lost_leases),
       column<Numbers>(tasks, &Task::ticket), column<Texts>(tasks, &Task::outcome)});
}

Sighting find(Connection& database, const std::vector<TaskId>& ids) {
  Sighting sighting;
  for (const Row& row : database.run(
           R"(SELECT id, type, state, attempts,
                     CASE WHEN sum(length(outcome)) OVER (ORDER BY place) - length(outcome) < $2
                          THEN outcome END
              FROM unnest($1) WITH ORDINALITY AS wanted(id, place) LEFT JOIN tasks USING (id)
              ORDER BY place)",
           {numbers_of(ids), static_cast<std::int64_t>(wire::max_value_bytes)})) {
    const TaskId id{row.integer(0)};
    if (row.is_null(1)) {
      sighting.unknown.push_back(id);
    } else if (!row.is_null(4) || id == ids.front()) {
      (row.is_null(4) ? sighting.unfinished : sighting.ended.emplace_back()) =
          wire::TaskStatus{.id = text_of(id),
                           .type = row.text(1),
                           .state = wire::state_named(row.text(2)),
                           .attempts = static_cast<int>(row.integer(3)),
                           .outcome = row.text(4)};
    }
  }
  return sighting;
}

Survey survey(Connection& database) {
  Survey survey;
  for (const Row& row :
       database.run("SELECT lane, count(*) FROM tasks WHERE state = 'queued' GROUP BY lane")) {
    survey.waiting[lane_from(row.text(0))] = row.integer(1);
  }
  for (const Row& row : database.run(
           R"(SELECT id, type, worker, (extract(epoch FROM now() - started) * 1000)::bigint
              FROM tasks WHERE state = 'running')")) {
    survey.running.push_back({.id = TaskId{row.integer(0)},
                              .type = row.text(1),
                              .worker = row.text(2),
                              .started = ms_ago(row.integer(3))});
  }
  return survey;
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
