#include "common/router_client.hpp"

#include <fmt/ranges.h>

#include <ranges>

#include "common/blob_file.hpp"
#include "common/log.hpp"

namespace brood {
namespace {

std::optional<wire::Lease> first_lease(const raw_json::Object& answer) {
  auto leases = wire::read_all<wire::Lease>(answer.at("leases"));
  return leases.empty() ? std::nullopt : std::optional(std::move(leases.front()));
}

template <class Item>
std::vector<Item> list_in(const std::string& answer, std::string_view key) {
  std::vector<Item> items;
  for (const auto& in : raw_json::objects(raw_json::Object(answer).at(key), SIZE_MAX))
    items.push_back(Item::read(in));
  return items;
}

}  // namespace

bool is_transient(const std::exception& error) {
  const auto* refusal = dynamic_cast<const http::StatusError*>(&error);
  if (refusal != nullptr) return refusal->status() >= 500 || refusal->status() == 408;
  return dynamic_cast<const http::NetworkError*>(&error) != nullptr;
}

Routers Routers::parse(std::string_view urls, const std::string& token, const fs::path& ca_file) {
  Routers routers;
  // A password may have commas too, so only one before a scheme ends an address.
  for (std::size_t end = 0; end != std::string_view::npos; urls.remove_prefix(end + 1)) {
    end = std::min({urls.find(",http://"), urls.find(",https://")});
    routers.endpoints.push_back(http::Endpoint::parse(urls.substr(0, end), token));
    routers.endpoints.back().ca_file = ca_file;
  }
  return routers;
}

std::string Routers::urls() const {
  return fmt::to_string(fmt::join(endpoints | std::views::transform(&http::Endpoint::url), ","));
}

RouterClient::RouterClient(Routers routers, std::stop_token stop, Seconds patience)
    : routers_(std::move(routers)),
      clients_(routers_.endpoints.begin(), routers_.endpoints.end()),
      stop_(std::move(stop)),
      patience_(patience) {}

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
          .unknown = in.texts("unknown"),
          .is_any_running = in.flag("running")};
}

RouterClient::Grant RouterClient::lease(const wire::Offer& worker, Seconds wait) {
  const std::string answer = send({.method = "POST",
                                   .path = "/v1/leases",
                                   .body = fmt::format(R"({{"worker":{}}})", wire::to_text(worker)),
                                   .wait = wait});
  const raw_json::Object in(answer);
  return {.lease = first_lease(in),
          .notice = in.text("notice").value_or(""),
          .router_version = in.text("version").value_or("")};
}

std::optional<wire::Lease> RouterClient::report(const wire::Report& report,
                                                const wire::Offer* worker) {
  const std::string next =
      worker == nullptr ? "null" : fmt::format(R"({{"worker":{}}})", wire::to_text(*worker));
  return first_lease(raw_json::Object(
      send({.method = "POST",
            .path = "/v1/reports",
            .body = fmt::format(R"({{"next":{},"reports":[{}]}})", next, wire::to_text(report))})));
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

void RouterClient::remove_blob(const std::string& hash) {
  send({.method = "DELETE", .path = "/v1/blobs/" + hash});
}

void RouterClient::download(const std::string& hash, const fs::path& file) {
  std::unique_ptr<NewBlob> blob;
  send({.method = "GET",
        .path = "/v1/blobs/" + hash,
        .receive = [&](std::string_view piece) { blob->write(piece); }},
       [&] { blob = std::make_unique<NewBlob>(file, hash); });
  blob->commit();
}

std::vector<wire::QueueStatus> RouterClient::queues() {
  return list_in<wire::QueueStatus>(get("/v1/queues"), "queues");
}

std::vector<wire::WorkerStatus> RouterClient::workers() {
  return list_in<wire::WorkerStatus>(get("/v1/workers"), "workers");
}

std::string RouterClient::get(std::string path) {
  return send({.method = "GET", .path = std::move(path)});
}

std::string RouterClient::send(http::Call call, const std::function<void()>& on_start) {
  call.stop = stop_;
  call.patience = patience_;
  for (std::size_t left = clients_.size();; --left) {
    std::size_t tried = routers_.choice->in_use;
    try {
      if (on_start) on_start();
      std::string answer = clients_[tried].send(call);
      if (routers_.choice->in_use == tried && routers_.choice->announced.exchange(tried) != tried)
        log::info("going on with {}", routers_.endpoints[tried].url());
      return answer;
    } catch (const Error& error) {
      if (!is_transient(error) || stop_.stop_requested()) throw;
      routers_.choice->in_use.compare_exchange_strong(tried, (tried + 1) % clients_.size());
      if (left == 1) throw;
    }
  }
}

}  // namespace brood
