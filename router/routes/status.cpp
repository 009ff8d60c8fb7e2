// The routes that only look: queues, workers, liveness, readiness and metrics.
#include <fmt/ranges.h>

#include <set>

#include "common/router_status.hpp"
#include "router/routes/routes.hpp"

namespace brood::router {
namespace {

std::vector<wire::WorkerStatus> worker_statuses(const Overview& overview) {
  std::map<std::string_view, wire::WorkerStatus> by_id;
  for (const auto& [id, record] : overview.workers) {
    wire::WorkerStatus& worker = by_id[id] = {
        .offer = record.offer, .finished = record.finished, .connected_for = since(record.joined)};
    worker.set_aside = std::exchange(worker.offer.faults, {});
  }
  for (const auto& [worker, type, error] : overview.set_aside) {
    if (const auto found = by_id.find(worker); found != by_id.end()) {
      found->second.set_aside.push_back(
          {.types = {type}, .cause = "it fails tasks that others finish: " + error});
    }
  }
  for (const Overview::Running& task : overview.running) {
    if (const auto found = by_id.find(task.worker); found != by_id.end()) {
      found->second.tasks.push_back(
          {.id = text_of(task.id), .type = task.type, .running_for = since(task.started)});
    }
  }
  std::vector<wire::WorkerStatus> workers;
  workers.reserve(by_id.size());
  for (const auto& [id, record] : overview.workers) {
    wire::WorkerStatus& worker = workers.emplace_back(std::move(by_id.at(id)));
    if (record.anonymous)
      worker.offer.slots = std::max(1, record.polls + static_cast<int>(worker.tasks.size()));
    if (record.offer.is_yielding) {
      worker.offer.slots = 0;
      worker.set_aside.clear();
    }
  }
  return workers;
}

struct TypeSummary {
  int queued = 0;
  int running = 0;
  int unattended = 0;  // The running tasks whose worker has fallen silent.
  int slots = 0;
  // Workers:
  int set_aside = 0;
  int yielding = 0;
  std::map<wire::Resources, std::size_t> queued_by_needs;
  std::vector<const wire::Offer*> offers;
};

std::map<std::string, TypeSummary> summarise_types(const Overview& overview) {
  std::map<std::string, TypeSummary> types;
  for (const auto& [queue, tasks] : overview.waiting) {
    types[queue.type].queued += static_cast<int>(tasks);
    types[queue.type].queued_by_needs[queue.needs] += tasks;
  }
  for (const Overview::Running& task : overview.running) {
    ++types[task.type].running;
    if (!overview.workers.contains(task.worker)) ++types[task.type].unattended;
  }
  for (const wire::WorkerStatus& worker : worker_statuses(overview)) {
    const wire::Offer& offer = overview.workers.at(worker.offer.id).offer;
    for (const std::string& type : offer.types) {
      if (!worker.takes(type)) continue;
      types[type].slots += worker.offer.slots;
      types[type].offers.push_back(&offer);
    }
    for (const wire::Fault& fault : offer.is_yielding ? offer.faults : worker.set_aside) {
      for (const std::string& type : fault.types)
        ++(offer.is_yielding ? types[type].yielding : types[type].set_aside);
    }
  }
  return types;
}

std::string in_words(const wire::Resources& needs) {
  std::vector<std::string> parts;
  if (needs.cores > 0) parts.push_back(fmt::format("{} cores", needs.cores));
  if (needs.memory_mb > 0) parts.push_back(fmt::format("{} MB of memory", needs.memory_mb));
  if (needs.gpu) parts.emplace_back("a GPU");
  return fmt::to_string(fmt::join(parts, " and "));
}

std::string why_waiting(const std::string& type, const TypeSummary& summary) {
  if (summary.queued == 0) return "";
  if (summary.offers.empty() && summary.yielding > 0)
    return "the workers of this type have given their machines up to their owners";
  if (summary.offers.empty() && summary.set_aside > 0)
    return "every worker of this type is set aside";
  if (summary.offers.empty()) return "no worker offers this type";
  for (const auto& [needs, tasks] : summary.queued_by_needs) {
    if (std::ranges::none_of(summary.offers, [&](const wire::Offer* offer) {
          return offer->serves(type, needs.version);
        })) {
      std::set<std::string_view> versions;
      for (const wire::Offer* offer : summary.offers) versions.insert(offer->version);
      return fmt::format(
          "the producer is brood {}, but the workers of this type are brood {}; install the same "
          "version on both",
          wire::minor_version(needs.version), fmt::join(versions, " and "));
    }
    if (std::ranges::none_of(summary.offers, [&](const wire::Offer* offer) {
          return offer->can_run(type, needs);
        })) {
      return fmt::format("no worker of this type has {}, which {} of the tasks need",
                         in_words(needs), tasks);
    }
  }
  return std::string(wire::all_workers_busy);
}

http::Response queues(const Overview& overview) {
  std::vector<wire::QueueStatus> list;
  for (const auto& [type, summary] : summarise_types(overview)) {
    list.push_back({.type = type,
                    .queued = summary.queued,
                    .running = summary.running,
                    .unattended = summary.unattended,
                    .slots = summary.slots,
                    .waiting_because = why_waiting(type, summary)});
  }
  return http::json_response(fmt::format(R"({{"queues":{}}})", wire::write_all(list)));
}

http::Response workers(const Overview& overview) {
  return http::json_response(
      fmt::format(R"({{"workers":{}}})", wire::write_all(worker_statuses(overview))));
}

http::Response metrics(const BlobTraffic& traffic, const Overview& overview) {
  std::string text;
  const auto declare = [&](std::string_view name, std::string_view kind, std::string_view help) {
    text += fmt::format("# HELP brood_{0} {2}\n# TYPE brood_{0} {1}\n", name, kind, help);
  };
  const auto types = summarise_types(overview);
  const auto per_type = [&](std::string_view name, std::string_view help, auto member) {
    declare(name, "gauge", help);
    for (const auto& [type, summary] : types) {
      // Going through JSON escapes what Prometheus wants escaped, and mends bytes that are no
      // UTF-8.
      text += fmt::format("brood_{}{{type={}}} {}\n", name, raw_json::quote(type), summary.*member);
    }
  };
  per_type("tasks_queued", "Tasks that wait for a worker.", &TypeSummary::queued);
  per_type("tasks_running", "Tasks that a worker has leased.", &TypeSummary::running);
  per_type("slots", "Slots that offer the type.", &TypeSummary::slots);
  per_type("workers_set_aside", "Workers that get no tasks of the type, as they are broken.",
           &TypeSummary::set_aside);
  declare("workers", "gauge", "Connected workers.");
  text += fmt::format("brood_workers {}\n", overview.workers.size());
  declare("tasks_submitted_total", "counter", "Tasks taken since the router started.");
  text += fmt::format("brood_tasks_submitted_total {}\n", overview.counts.submitted);
  declare("tasks_ended_total", "counter", "Tasks ended since the router started.");
  for (const auto& [state, tasks] : overview.counts.ended)
    text += fmt::format("brood_tasks_ended_total{{state=\"{}\"}} {}\n", name_of(state), tasks);
  declare("blobs_sent_total", "counter", "Downloads begun since the router started.");
  text += fmt::format("brood_blobs_sent_total {}\n", traffic.sent);
  return {.content_type = "text/plain; version=0.0.4; charset=utf-8", .body = std::move(text)};
}

}  // namespace

http::Routes status_routes(Broker& broker, const BlobTraffic& traffic) {
  const auto on = [&](Format<Overview> format) {
    return [&broker, format = std::move(format)](const http::Request&, const http::Reply& reply) {
      broker.overview(reply, format);
    };
  };
  const auto readiness = [&broker](const http::Request&, const http::Reply& reply) {
    broker.check_readiness(
        reply, [] { return http::Response{.content_type = "text/plain", .body = "ok\n"}; });
  };
  return {{"GET", "/v1/queues", on(queues)},
          {"GET", "/v1/workers", on(workers)},
          {"GET", "/metrics", on(std::bind_front(metrics, std::cref(traffic)))},
          {.method = "GET", .path = "/readyz", .handle = readiness, .needs_token = false},
          http::health_route()};
}

}  // namespace brood::router
