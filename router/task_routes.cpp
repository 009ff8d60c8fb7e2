// The `/v1` routes for tasks, leases and blobs.
#include "router/routes.hpp"

namespace brood::router {
namespace {

using http::json_response;
using http::Reply;
using http::Request;

std::string id_object(TaskId id) { return fmt::format(R"({{"id":"{}"}})", text_of(id)); }

void submit(Broker& broker, const Request& request, const Reply& reply) {
  const bool many = raw_json::is_array(request.body);
  std::vector<wire::TaskSpec> specs;
  if (many) {
    specs = wire::read_all<wire::TaskSpec>(request.body);
  } else {
    specs.push_back(wire::TaskSpec::read(raw_json::Object(request.body)));
  }
  broker.submit(std::move(specs), reply, [many](const std::vector<TaskId>& ids, bool any_new) {
    const auto append = [](std::string& out, TaskId id) { out += id_object(id); };
    return json_response(many ? raw_json::array_of(ids, append) : id_object(ids.front()),
                         any_new ? 201 : 200);
  });
}

Broker::Format<Broker::Sighting> status_of(const Broker& broker, TaskId id) {
  return [&broker, id](const Broker::Sighting& seen) {
    if (!seen.unknown.empty())
      return http::problem(404, "there is no such task, or it has expired");
    return json_response(
        wire::to_text(seen.ended.empty() ? broker.unfinished_status(id) : seen.ended.front()));
  };
}

void show(Broker& broker, const Request& request, const Reply& reply) {
  const TaskId id = task_id_from(request.argument);
  broker.watch({id}, request.preferred_wait().value_or(Seconds(0)), reply, status_of(broker, id));
}

void cancel(Broker& broker, const Request& request, const Reply& reply) {
  const TaskId id = task_id_from(request.argument);
  broker.cancel(id, reply, status_of(broker, id));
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
  broker.watch(std::move(ids), request.preferred_wait().value_or(Seconds(0)), reply,
               [](const Broker::Sighting& seen) {
                 const auto append = [](std::string& out, TaskId id) {
                   out += raw_json::quote(text_of(id));
                 };
                 return json_response(fmt::format(R"({{"unknown":{},"ended":{}}})",
                                                  raw_json::array_of(seen.unknown, append),
                                                  wire::write_all(seen.ended)));
               });
}

LeaseRequest read_lease_request(const raw_json::Object& in) {
  return {.worker = wire::Offer::read(raw_json::Object(in.at("worker"))),
          .max_tasks =
              static_cast<std::size_t>(in.integer("max_tasks", 1, wire::max_batch).value_or(1))};
}

void lease(Broker& broker, const Request& request, const Reply& reply) {
  LeaseRequest wanted = read_lease_request(raw_json::Object(request.body));
  wanted.wait = request.preferred_wait().value_or(Seconds(0));
  broker.lease(std::move(wanted), reply, [](const Broker::Leases& leases) {
    return json_response(fmt::format(R"({{"leases":{}}})", wire::write_all(leases)));
  });
}

void report(Broker& broker, const Request& request, const Reply& reply) {
  const raw_json::Object in(request.body);
  const auto next = in.object("next");
  broker.report(
      wire::read_all<wire::Report>(in.at("reports")),
      next ? std::optional(read_lease_request(*next)) : std::nullopt, reply,
      [](const std::vector<std::string>& lost, const Broker::Leases& leases) {
        return json_response(fmt::format(R"({{"lost":{},"leases":{}}})", raw_json::quote_all(lost),
                                         wire::write_all(leases)));
      });
}

void heartbeats(Broker& broker, const Request& request, const Reply& reply) {
  const raw_json::Object in(request.body);
  std::vector<std::string> leases = in.texts("leases");
  if (const auto worker = in.object("worker")) broker.greet(wire::Offer::read(*worker));
  std::erase_if(leases, [&](const std::string& id) { return broker.heartbeat(id); });
  reply->send(json_response(fmt::format(R"({{"lost":{}}})", raw_json::quote_all(leases))));
}

}  // namespace

http::Routes task_routes(Broker& broker, const BlobStore& blobs) {
  const auto on = [&](auto handler) { return std::bind_front(handler, std::ref(broker)); };
  const auto serve_blob =
      http::immediate([&](const Request& request) { return blobs.serve(request.argument); });
  return {{"POST", "/v1/tasks", on(submit)},
          {"GET", "/v1/tasks/{id}", on(show)},
          {"DELETE", "/v1/tasks/{id}", on(cancel)},
          {"POST", "/v1/outcomes", on(outcomes)},
          {"POST", "/v1/leases", on(lease)},
          {"POST", "/v1/reports", on(report)},
          {"POST", "/v1/heartbeats", on(heartbeats)},
          {"GET", "/v1/blobs/{hash}", serve_blob},
          {"HEAD", "/v1/blobs/{hash}", serve_blob},
          {.method = "PUT", .path = "/v1/blobs/{hash}", .upload = [&](const Request& request) {
             return blobs.receive(request.argument);
           }}};
}

}  // namespace brood::router
