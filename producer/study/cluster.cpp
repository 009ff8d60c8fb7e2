#include "producer/study/cluster.hpp"

#include "common/log.hpp"
#include "common/set_aside.hpp"
#include "common/stopping.hpp"

namespace brood::producer {

Cluster::Cluster(Routers router, std::vector<std::string> types)
    : router_(std::move(router)),
      types_(std::move(types)),
      thread_([this](const std::stop_token& stop) { watch(stop); }) {}

void Cluster::stop_watching() {
  thread_.request_stop();
  thread_.join();
  if (!load_.reachable) return;
  try {
    RouterClient router(router_, {}, Seconds(1));
    log_set_aside(Json::parse(router.get("/v1/workers")).at("workers"));
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the study is over anyway.
  }
}

Cluster::Load Cluster::load() const {
  const std::scoped_lock lock(mutex_);
  return load_;
}

bool Cluster::all_slots_offer(const std::string& type) const {
  const std::scoped_lock lock(mutex_);
  return std::ranges::any_of(queues_, [&](const Json& queue) {
    return queue.at("type").get_ref<const std::string&>() == type &&
           queue.at("slots") >= std::max(1, load_.slots);
  });
}

Json Cluster::describe() const {
  const std::scoped_lock lock(mutex_);
  Json timeline = Json::array();
  for (const Span& span : timeline_) {
    timeline.push_back({{"seconds", span.seconds},
                        {"slots", span.slots / span.polls},
                        {"busy", span.busy / span.polls}});
  }
  return {{"type", types_.front()}, {"error", error_.empty() ? Json() : Json(error_)},
          {"slots", load_.slots},   {"busy", load_.busy},
          {"queues", queues_},      {"workers", workers_},
          {"timeline", timeline}};
}

void Cluster::watch(const std::stop_token& stop) {
  RouterClient router(router_, stop, Seconds(5));
  // The first polls follow each other quickly, as workers often start with the producer.
  for (Backoff pause(Seconds(0.5)); !stop.stop_requested(); pause.wait(stop)) {
    try {
      Json queues = Json::parse(router.get("/v1/queues")).at("queues");
      Json workers = Json::parse(router.get("/v1/workers")).at("workers");
      log_set_aside(workers);
      const std::scoped_lock lock(mutex_);
      error_.clear();
      note_queues(std::move(queues));
      note_workers(std::move(workers));
      extend_timeline();
    } catch (const std::exception& error) {
      const std::scoped_lock lock(mutex_);
      error_ = error.what();
      load_ = {};
      queues_ = workers_ = Json::array();
      extend_timeline();
    }
  }
}

void Cluster::note_queues(Json queues) {
  queues_ = std::move(queues);
  load_ = {.reachable = true};
  bool any_runs = false;
  for (const Json& queue : queues_) {
    const std::string type = queue.at("type");
    if (std::ranges::count(types_, type) == 0) continue;
    if (type == types_.front()) load_.slots = queue.at("slots");
    const int unattended = queue.value("unattended", 0);
    any_runs = any_runs || queue.at("running") > unattended;
    const Json& reason = queue.at("waiting_because");
    if (reason.is_string() && reason != wire::all_workers_busy) {
      load_.obstacle = fmt::format("{} ({})", reason.get<std::string>(), type);
    } else if (unattended > 0) {
      load_.obstacle =
          "its tasks stay with a worker that has fallen silent, until their leases end";
    }
  }
  if (any_runs) load_.obstacle.clear();
}

void Cluster::note_workers(Json workers) {
  workers_ = std::move(workers);
  const Time now = Clock::now();
  std::map<std::string, Counts> present;
  for (Json& worker : workers_) {
    if (std::ranges::count(worker.at("types"), Json(types_.front())) > 0)
      load_.busy = std::min(load_.slots, load_.busy + static_cast<int>(worker.at("tasks").size()));
    for (Json& fault : worker["set_aside"] = worker.value("set_aside", Json::array()))
      fault["cause"] = log::printable(fault.at("cause").get<std::string>());
    Counts& counts = present[worker.at("id")] = std::move(finished_[worker.at("id")]);
    const double finished = worker.at("finished");
    if (!counts.empty() && counts.back().second > finished)
      counts.clear();  // The router restarted.
    counts.emplace_back(now, finished);
    while (now - counts.front().first > std::chrono::minutes(1)) counts.pop_front();
    worker["tasks_per_minute"] = 60 * (finished - counts.front().second) /
                                 std::max(1.0, Seconds(now - counts.front().first).count());
  }
  finished_ = std::move(present);
}

void Cluster::log_set_aside(const Json& workers) {
  for (const Json& worker : workers) {
    Json types = Json::array();
    for (const Json& fault : worker.value("set_aside", Json::array()))
      types.push_back(fault.at("types"));
    const std::string id = worker.at("id");
    if (types.empty()) {
      if (set_aside_.erase(id) > 0)
        log::info("worker {} takes tasks again", worker.at("name").get<std::string>());
    } else if (std::exchange(set_aside_[id], types) != types) {
      for (const std::string& sentence : why_set_aside(worker)) log::warn("{}", sentence);
    }
  }
}

/// The timeline covers the whole run: when it is full, neighbouring spans merge.
void Cluster::extend_timeline() {
  constexpr std::size_t max_spans = 600;
  const auto absorb = [](const Span& first, const Span& second) {
    return Span{.seconds = second.seconds,
                .slots = first.slots + second.slots,
                .busy = first.busy + second.busy,
                .polls = first.polls + second.polls};
  };
  if (timeline_.size() == max_spans) {
    for (std::size_t i = 0; i < max_spans / 2; ++i)
      timeline_[i] = absorb(timeline_[2 * i], timeline_[2 * i + 1]);
    timeline_.resize(max_spans / 2);
    polls_per_span_ *= 2;
  }
  if (timeline_.empty() || timeline_.back().polls >= polls_per_span_) timeline_.emplace_back();
  timeline_.back() = absorb(timeline_.back(), {.seconds = since(start_).count(),
                                               .slots = static_cast<double>(load_.slots),
                                               .busy = static_cast<double>(load_.busy),
                                               .polls = 1});
}

}  // namespace brood::producer
