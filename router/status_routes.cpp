// The routes that only look: queues, workers, health and metrics.

#include "common/json.hpp"
#include "router/routes.hpp"

namespace brood::router {
namespace {

struct Presence {
  const WorkerRecord* record = nullptr;
  std::vector<const Survey::Running*> tasks;

  int slots() const {
    return record->anonymous ? std::max(1, record->polls + static_cast<int>(tasks.size()))
                             : record->offer.slots;
  }
};

std::map<std::string_view, Presence> present_workers(const Survey& survey) {
  std::map<std::string_view, Presence> workers;
  for (const auto& [id, record] : survey.workers) workers[id].record = &record;
  for (const Survey::Running& task : survey.running) {
    if (const auto found = workers.find(task.worker); found != workers.end()) {
      found->second.tasks.push_back(&task);
    }
  }
  return workers;
}

struct TypeSummary {
  std::size_t queued = 0;
  std::size_t running = 0;
  int slots = 0;
  std::map<wire::Resources, std::size_t> queued_by_needs;
  std::vector<wire::Resources> offers;
};

std::map<std::string, TypeSummary> summarise_types(const Survey& survey) {
  std::map<std::string, TypeSummary> types;
  for (const auto& [lane, tasks] : survey.waiting) {
    types[lane.type].queued += tasks;
    types[lane.type].queued_by_needs[lane.needs] += tasks;
  }
  for (const Survey::Running& task : survey.running) ++types[task.type].running;
  for (const auto& [id, worker] : present_workers(survey)) {
    for (const std::string& type : worker.record->offer.types) {
      types[type].slots += worker.slots();
      types[type].offers.push_back(worker.record->offer.has);
    }
  }
  return types;
}

std::string in_words(const wire::Resources& needs) {
  std::string words;
  const auto add = [&](const std::string& part) { words += (words.empty() ? "" : " and ") + part; };
  if (needs.cores > 0) add(fmt::format("{} cores", needs.cores));
  if (needs.memory_mb > 0) add(fmt::format("{} MB of memory", needs.memory_mb));
  if (needs.gpu) add("a GPU");
  if (needs.version != wire::Version())
    add(fmt::format("version {} or later", wire::text_of(needs.version)));
  return words;
}

std::string why_waiting(const TypeSummary& summary) {
  if (summary.offers.empty()) return "no worker offers this type";
  for (const auto& [needs, tasks] : summary.queued_by_needs) {
    if (std::ranges::none_of(summary.offers, [&](const auto& has) { return has.covers(needs); })) {
      return fmt::format("no worker of this type has {}, which {} of the tasks need",
                         in_words(needs), tasks);
    }
  }
  return "every worker that can run them is busy";
}

http::Response queues(const Survey& survey) {
  Json list = Json::array();
  for (const auto& [type, summary] : summarise_types(survey)) {
    list.push_back(
        {{"type", type},
         {"queued", summary.queued},
         {"running", summary.running},
         {"slots", summary.slots},
         {"waiting_because", summary.queued == 0 ? Json() : Json(why_waiting(summary))}});
  }
  return http::json_response(to_text({{"queues", list}}));
}

http::Response workers(const Survey& survey) {
  Json list = Json::array();
  for (const auto& [id, worker] : present_workers(survey)) {
    Json entry = Json::parse(wire::to_text(worker.record->offer));
    entry["slots"] = worker.slots();
    entry["finished"] = worker.record->finished;
    entry["connected_s"] = since(worker.record->joined).count();
    entry["tasks"] = Json::array();
    for (const Survey::Running* task : worker.tasks) {
      entry["tasks"].push_back({{"id", text_of(task->id)},
                                {"type", task->type},
                                {"running_s", since(task->started).count()}});
    }
    list.push_back(std::move(entry));
  }
  return http::json_response(to_text({{"workers", list}}));
}

http::Response metrics(const BlobTraffic& traffic, const Survey& survey) {
  std::string text;
  const auto declare = [&](std::string_view name, std::string_view kind, std::string_view help) {
    text += fmt::format("# HELP brood_{0} {2}\n# TYPE brood_{0} {1}\n", name, kind, help);
  };
  const auto types = summarise_types(survey);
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
  declare("workers", "gauge", "Connected workers.");
  text += fmt::format("brood_workers {}\n", survey.workers.size());
  declare("tasks_submitted_total", "counter", "Tasks taken since the router started.");
  text += fmt::format("brood_tasks_submitted_total {}\n", survey.counts.submitted);
  declare("tasks_ended_total", "counter", "Tasks ended since the router started.");
  for (const auto& [state, tasks] : survey.counts.ended)
    text += fmt::format("brood_tasks_ended_total{{state=\"{}\"}} {}\n", name_of(state), tasks);
  declare("blobs_sent_total", "counter", "Downloads begun since the router started.");
  text += fmt::format("brood_blobs_sent_total {}\n", traffic.sent);
  return {.content_type = "text/plain; version=0.0.4; charset=utf-8", .body = std::move(text)};
}

}  // namespace

http::Routes status_routes(Broker& broker, const BlobTraffic& traffic) {
  const auto on = [&](Format<Survey> format) {
    return [&broker, format = std::move(format)](const http::Request&, const http::Reply& reply) {
      broker.survey(reply, format);
    };
  };
  return {{"GET", "/v1/queues", on(queues)},
          {"GET", "/v1/workers", on(workers)},
          {"GET", "/metrics", on(std::bind_front(metrics, std::cref(traffic)))},
          http::health_route()};
}

}  // namespace brood::router
