// The `/v1` routes for tasks and leases.
#include <set>

#include <algorithm>
#include <charconv>
#include <ranges>

#include "common/version.hpp"
#include "router/routes/routes.hpp"

namespace brood::router {
namespace {

using http::json_response;
using http::Reply;
using http::Request;

/// Each lease looks at every queue.
constexpr std::size_t max_groups = 1000;

Time deadline_of(const Request& request) {
  return after(Clock::now(), request.preferred_wait().value_or(Seconds(0)));
}

void check_groups(const std::vector<wire::TaskSpec>& specs, const Broker& broker) {
  std::set<std::string> groups;
  for (const wire::TaskSpec& spec : specs) groups.insert(spec.group);
  groups.erase("");
  if (groups.empty()) return;
  if (groups.size() > max_groups) throw Misuse("tasks may be in up to {} groups", max_groups);
  for (const QueueKey& queue : broker.queues()) groups.insert(queue.group);
  groups.erase("");
  if (groups.size() > max_groups)
    throw http::StatusError(503, "tasks may wait in up to {} groups", max_groups);
}

std::string id_object(TaskId id) { return fmt::format(R"({{"id":"{}"}})", text_of(id)); }

/// Keeps the tasks of producers of different versions apart.
void separate_by_version(wire::TaskSpec& spec) {
  // Producers before 0.5 state no version of their own, but name their group like this.
  if (spec.group.starts_with("producer-") && spec.group.size() == 17) spec.needs.version = "0.4";
  if (spec.needs.version.empty() || spec.key.empty()) return;
  // A study that resumes after an upgrade must not wait for a task that no worker takes any more.
  spec.key = wire::checked_name(
      fmt::format("{}@{}", spec.key, wire::minor_version(spec.needs.version)), "key with version");
}

void submit(Broker& broker, const Request& request, const Reply& reply) {
  const bool many = raw_json::is_array(request.body);
  std::vector<wire::TaskSpec> specs;
  if (many) {
    specs = wire::read_all<wire::TaskSpec>(request.body);
  } else {
    specs.push_back(wire::TaskSpec::read(raw_json::Object(request.body)));
  }
  check_groups(specs, broker);
  std::ranges::for_each(specs, separate_by_version);
  broker.submit(std::move(specs), reply, [many](const std::vector<TaskId>& ids, bool any_new) {
    const auto append = [](std::string& out, TaskId id) { out += id_object(id); };
    return json_response(many ? raw_json::array_of(ids, append) : id_object(ids.front()),
                         any_new ? 201 : 200);
  });
}

http::Response status_of(const Lookup& seen) {
  if (!seen.unknown.empty()) return http::problem(404, "there is no such task, or it has expired");
  return json_response(wire::to_text(seen.ended.empty() ? seen.unfinished : seen.ended.front()));
}

void show(Broker& broker, const Request& request, const Reply& reply) {
  broker.watch({task_id_from(request.last_argument())}, deadline_of(request), reply, status_of);
}

void list(Broker& broker, const Request& request, const Reply& reply) {
  const auto given = [&](std::string_view name) { return request.parameter(name).value_or(""); };
  Page page{.type = std::string(given("type")), .state = {}, .after = task_id_from(given("after"))};
  if (!given("state").empty()) page.state = wire::state_named(given("state"));
  if (!given("after").empty() && text_of(page.after) != given("after"))
    throw Misuse("after must be a task's id, not {:.60}", given("after"));
  const std::string_view text = given("limit").empty() ? "100" : given("limit");
  std::size_t limit = 0;
  if (std::from_chars(text.begin(), text.end(), limit).ptr != text.end() || limit < 1 ||
      limit > 1000)
    throw Misuse("limit must be a whole number from 1 to 1000, not {:.60}", text);
  page.size = limit + 1;  // The one more says whether there is a next page.

  broker.list(page, reply, [limit](const Listing& tasks) {
    const auto append = [](std::string& out, const wire::TaskStatus& task) {
      out += fmt::format(R"({{"id":"{}","type":{},"state":"{}","attempts":{}}})", task.id,
                         raw_json::quote(task.type), name_of(task.state), task.attempts);
    };
    const auto first = tasks | std::views::values | std::views::take(limit);
    std::vector<wire::TaskStatus> shown;
    std::ranges::copy(first, std::back_inserter(shown));
    return json_response(
        fmt::format(R"({{"tasks":{},"next":{}}})", raw_json::array_of(shown, append),
                    tasks.size() > limit ? raw_json::quote(shown.back().id) : "null"));
  });
}

void cancel(Broker& broker, const Request& request, const Reply& reply) {
  broker.cancel(task_id_from(request.last_argument()), reply, status_of);
}

void outcomes(Broker& broker, const Request& request, const Reply& reply) {
  std::vector<TaskId> ids;
  for (const std::string& text : raw_json::Object(request.body).texts("ids")) {
    ids.push_back(task_id_from(text));
    if (text_of(ids.back()) != text) throw Misuse("{} is no task's id", raw_json::quote(text));
  }
  if (ids.empty() || ids.size() > wire::max_batch) {
    throw Misuse("ids must name 1 to {} tasks", wire::max_batch);
  }
  broker.watch(std::move(ids), deadline_of(request), reply, [](const Lookup& seen) {
    const auto append = [](std::string& out, TaskId id) { out += raw_json::quote(text_of(id)); };
    return json_response(fmt::format(R"({{"running":{},"unknown":{},"ended":{}}})",
                                     seen.unfinished.state == wire::State::running,
                                     raw_json::array_of(seen.unknown, append),
                                     wire::write_all(seen.ended)));
  });
}

LeaseRequest read_lease_request(Roster& roster, const raw_json::Object& in) {
  LeaseRequest request{.worker = wire::Offer::read(raw_json::Object(in.at("worker"))),
                       .max_tasks = static_cast<std::size_t>(
                           in.integer("max_tasks", 1, wire::max_batch).value_or(1))};
  roster.note_present(request.worker);
  return request;
}

/// Why a worker got no task, if the cause lies with the worker.
std::string notice_for(const wire::Offer& worker, const Broker& broker,
                       const WorkerHealth& health) {
  for (const std::string& type : worker.types) {
    if (!health.is_set_aside({.worker = worker.id, .type = type})) continue;
    return fmt::format(
        "this worker is set aside for the type {}: it fails tasks that others finish. It gets one "
        "now and then, until it finishes one",
        type);
  }
  const auto mismatch = [&](std::string_view other, std::string_view other_version) {
    return fmt::format(
        "this worker is brood {}, but {} is brood {}. brood's own evaluators serve only a producer "
        "of their own minor version; install the same version on both",
        worker.version, other, wire::minor_version(other_version));
  };
  for (const std::string& type : worker.types) {
    if (!worker.serves(type, version)) return mismatch("its router", version);
  }
  for (const QueueKey& queue : broker.queues()) {
    if (std::ranges::count(worker.types, queue.type) > 0 &&
        !worker.serves(queue.type, queue.needs.version))
      return mismatch("the producer of the waiting " + queue.type + " tasks", queue.needs.version);
  }
  return "";
}

void lease(Broker& broker, Roster& roster, const Request& request, const Reply& reply) {
  const Time deadline = deadline_of(request);
  LeaseRequest wanted = read_lease_request(roster, raw_json::Object(request.body));
  wanted.deadline = deadline;
  broker.lease(wanted, reply, [&broker, &roster, worker = wanted.worker](const Leases& leases) {
    const std::string notice = leases.empty() ? notice_for(worker, broker, roster.health()) : "";
    const std::string member = notice.empty() ? "" : R"(,"notice":)" + raw_json::quote(notice);
    return json_response(fmt::format(R"({{"version":"{}","leases":{}{}}})", version,
                                     wire::write_all(leases), member));
  });
}

void report(Broker& broker, Roster& roster, const Request& request, const Reply& reply) {
  const raw_json::Object in(request.body);
  const auto next = in.object("next");
  broker.report(
      wire::read_all<wire::Report>(in.at("reports")),
      next ? std::optional(read_lease_request(roster, *next)) : std::nullopt, reply,
      [](const std::vector<std::string>& lost, const Leases& leases) {
        return json_response(fmt::format(R"({{"lost":{},"leases":{}}})", raw_json::quote_all(lost),
                                         wire::write_all(leases)));
      });
}

void heartbeats(Broker& broker, Roster& roster, const Request& request, const Reply& reply) {
  const raw_json::Object in(request.body);
  if (const auto worker = in.object("worker")) roster.note_present(wire::Offer::read(*worker));
  broker.heartbeat(in.texts("leases"), reply, [](const std::vector<std::string>& lost) {
    return json_response(fmt::format(R"({{"lost":{}}})", raw_json::quote_all(lost)));
  });
}

}  // namespace

http::Routes task_routes(Broker& broker, Roster& roster) {
  const auto on = [&](auto handler, auto&... more) {
    return std::bind_front(handler, std::ref(broker), std::ref(more)...);
  };
  return {{"POST", "/v1/tasks", on(submit)},
          {"GET", "/v1/tasks", on(list)},
          {"GET", "/v1/tasks/{id}", on(show)},
          {"DELETE", "/v1/tasks/{id}", on(cancel)},
          {"POST", "/v1/outcomes", on(outcomes)},
          {"POST", "/v1/leases", on(lease, roster)},
          {"POST", "/v1/reports", on(report, roster)},
          {"POST", "/v1/heartbeats", on(heartbeats, roster)}};
}

}  // namespace brood::router
