#include "common/router_client.hpp"

#include "common/blob_file.hpp"

namespace brood {
namespace {

std::optional<wire::Lease> first_lease(const std::string& answer) {
  auto leases = wire::read_all<wire::Lease>(raw_json::Object(answer).at("leases"));
  return leases.empty() ? std::nullopt : std::optional(std::move(leases.front()));
}

}  // namespace

bool is_transient(const std::exception& error) {
  const auto* refusal = dynamic_cast<const http::StatusError*>(&error);
  if (refusal != nullptr) return refusal->status() >= 500 || refusal->status() == 408;
  return dynamic_cast<const http::NetworkError*>(&error) != nullptr;
}

RouterClient::RouterClient(http::Endpoint router, std::stop_token stop, Seconds patience)
    : client_(std::move(router)), stop_(std::move(stop)), patience_(patience) {}

std::vector<std::string> RouterClient::submit(const std::vector<wire::TaskSpec>& tasks) {
  const std::string answer =
      send({.method = "POST", .path = "/v1/tasks", .body = wire::write_all(tasks)});
  std::vector<std::string> ids;
  for (const auto& task : raw_json::objects(answer, wire::max_batch)) {
    ids.push_back(task.required_text("id"));
  }
  return ids;
}

void RouterClient::cancel(const std::string& id) {
  send({.method = "DELETE", .path = "/v1/tasks/" + id});
}

RouterClient::Outcomes RouterClient::outcomes(const std::vector<std::string>& ids, Seconds wait) {
  const std::string answer = send({.method = "POST",
                                   .path = "/v1/outcomes",
                                   .body = fmt::format(R"({{"ids":{}}})", raw_json::quote_all(ids)),
                                   .wait = wait});
  const raw_json::Object in(answer);
  return {.ended = wire::read_all<wire::TaskStatus>(in.at("ended")),
          .unknown = in.texts("unknown")};
}

std::optional<wire::Lease> RouterClient::lease(const wire::Offer& worker, Seconds wait) {
  return first_lease(send({.method = "POST",
                           .path = "/v1/leases",
                           .body = fmt::format(R"({{"worker":{}}})", wire::to_text(worker)),
                           .wait = wait}));
}

std::optional<wire::Lease> RouterClient::report(const wire::Report& report,
                                                const wire::Offer* worker) {
  const std::string next =
      worker == nullptr ? "null" : fmt::format(R"({{"worker":{}}})", wire::to_text(*worker));
  return first_lease(
      send({.method = "POST",
            .path = "/v1/reports",
            .body = fmt::format(R"({{"next":{},"reports":[{}]}})", next, wire::to_text(report))}));
}

std::vector<std::string> RouterClient::heartbeat(const wire::Offer& worker,
                                                 const std::vector<std::string>& leases) {
  const std::string answer =
      send({.method = "POST",
            .path = "/v1/heartbeats",
            .body = fmt::format(R"({{"worker":{},"leases":{}}})", wire::to_text(worker),
                                raw_json::quote_all(leases))});
  return raw_json::Object(answer).texts("lost");
}

void RouterClient::upload(const std::string& hash, const fs::path& file) {
  try {
    send({.method = "HEAD", .path = "/v1/blobs/" + hash});
  } catch (const http::StatusError& error) {
    if (error.status() != 404) throw;
    send({.method = "PUT", .path = "/v1/blobs/" + hash, .file = file});
  }
}

void RouterClient::download(const std::string& hash, const fs::path& file) {
  NewBlob blob(file, hash);
  send({.method = "GET", .path = "/v1/blobs/" + hash, .receive = [&](std::string_view piece) {
          blob.write(piece);
        }});
  blob.commit();
}

std::string RouterClient::get(std::string path) {
  return send({.method = "GET", .path = std::move(path)});
}

std::string RouterClient::send(http::Call call) {
  call.stop = stop_;
  call.patience = patience_;
  return client_.send(call);
}

}  // namespace brood
