#include "producer/study/cluster.hpp"

#include "common/log.hpp"
#include "common/stopping.hpp"

namespace brood::producer {

Cluster::Cluster(Routers router, std::vector<std::string> types, std::string version)
    : router_(std::move(router)),
      types_(std::move(types)),
      version_(std::move(version)),
      thread_([this](const std::stop_token& stop) { watch(stop); }) {}

void Cluster::stop_watching() {
  thread_.request_stop();
  thread_.join();
  if (!load_.reachable) return;
  try {
    RouterClient router(router_, {}, Seconds(1));
    log_changes(router.workers());
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the study is over anyway.
  }
}

Cluster::Load Cluster::load() const {
  const std::scoped_lock lock(mutex_);
  return load_;
}

Json Cluster::describe() const {
  const std::scoped_lock lock(mutex_);
  Json timeline = Json::array();
  for (const Span& span : timeline_) {
    timeline.push_back({{"seconds", span.seconds},
                        {"slots", span.slots / span.polls},
                        {"busy", span.busy / span.polls}});
  }
  Json workers = Json::array();
  for (wire::WorkerStatus worker : workers_) {
    for (wire::Fault& fault : worker.set_aside) fault.cause = log::printable(fault.cause);
    Json& entry = workers.emplace_back(Json::parse(wire::to_text(worker)));
    const Counts& counts = finished_.at(worker.offer.id);
    entry["tasks_per_minute"] =
        60 * static_cast<double>(counts.back().second - counts.front().second) /
        std::max(1.0, Seconds(counts.back().first - counts.front().first).count());
    if (const std::string why = version_mismatch(worker); !why.empty())
      entry["version_mismatch"] = why;
  }
  return {{"type", types_.front()},
          {"error", error_.empty() ? Json() : Json(error_)},
          {"slots", load_.slots},
          {"busy", load_.busy},
          {"queues", Json::parse(wire::write_all(queues_))},
          {"workers", workers},
          {"timeline", timeline}};
}

void Cluster::watch(const std::stop_token& stop) {
  RouterClient router(router_, stop, Seconds(5));
  // The first polls follow each other quickly, as workers often start with the producer.
  for (Backoff pause(Seconds(0.5)); !stop.stop_requested(); pause.wait(stop)) {
    try {
      std::vector<wire::QueueStatus> queues = router.queues();
      Workers workers = router.workers();
      log_changes(workers);
      const std::scoped_lock lock(mutex_);
      error_.clear();
      queues_ = std::move(queues);
      workers_ = std::move(workers);
      load_ = current_load();
      count_finished_tasks();
      extend_timeline();
    } catch (const std::exception& error) {
      const std::scoped_lock lock(mutex_);
      error_ = error.what();
      load_ = {};
      queues_.clear();
      workers_.clear();
      extend_timeline();
    }
  }
}

int Cluster::slots_for(const std::string& type) const {
  int slots = 0;
  for (const wire::WorkerStatus& worker : workers_) {
    if (worker.takes(type) && worker.offer.serves(type, version_)) slots += worker.offer.slots;
  }
  return slots;
}

Cluster::Load Cluster::current_load() const {
  Load load{.reachable = true, .slots = slots_for(types_.front())};
  for (const wire::WorkerStatus& worker : workers_) {
    if (std::ranges::count(worker.offer.types, types_.front()) > 0 &&
        worker.offer.serves(types_.front(), version_))
      load.busy = std::min(load.slots, load.busy + static_cast<int>(worker.tasks.size()));
  }
  bool any_runs = false;
  for (const wire::QueueStatus& queue : queues_) {
    if (std::ranges::count(types_, queue.type) == 0) continue;
    load.unattended += queue.unattended;
    any_runs = any_runs || queue.running > queue.unattended;
    if (!queue.waiting_because.empty() && queue.waiting_because != wire::all_workers_busy) {
      load.obstacle = fmt::format("{} ({})", queue.waiting_because, queue.type);
    } else if (queue.unattended > 0) {
      load.obstacle = "its tasks stay with a worker that has fallen silent, until their leases end";
    }
  }
  if (any_runs) load.obstacle.clear();
  return load;
}

std::string Cluster::version_mismatch(const wire::WorkerStatus& worker) const {
  const auto is_kept_from = [&](const std::string& type) {
    return std::ranges::count(worker.offer.types, type) > 0 && !worker.offer.serves(type, version_);
  };
  if (std::ranges::none_of(types_, is_kept_from)) return "";
  return fmt::format(
      "worker {} gets no tasks of this study, as it is brood {} and the producer is brood {}; "
      "install the same version on both",
      worker.offer.name, worker.offer.version, version_);
}

void Cluster::count_finished_tasks() {
  const Time now = Clock::now();
  std::map<std::string, Counts> present;
  for (const wire::WorkerStatus& worker : workers_) {
    Counts& counts = present[worker.offer.id] = std::move(finished_[worker.offer.id]);
    const bool router_restarted = !counts.empty() && counts.back().second > worker.finished;
    if (router_restarted) counts.clear();
    counts.emplace_back(now, worker.finished);
    while (now - counts.front().first > std::chrono::minutes(1)) counts.pop_front();
  }
  finished_ = std::move(present);
}

void Cluster::log_changes(const Workers& workers) {
  for (const wire::WorkerStatus& worker : workers) {
    const std::string& id = worker.offer.id;
    if (const std::string why = version_mismatch(worker);
        !why.empty() && mismatched_.insert(id).second)
      log::warn("{}", why);
    std::vector<std::string> types;
    for (const wire::Fault& fault : worker.set_aside)
      types.insert(types.end(), fault.types.begin(), fault.types.end());
    if (types.empty()) {
      if (set_aside_.erase(id) > 0) log::info("worker {} takes tasks again", worker.offer.name);
    } else if (std::exchange(set_aside_[id], types) != types) {
      for (const std::string& sentence : worker.why_set_aside()) log::warn("{}", sentence);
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
