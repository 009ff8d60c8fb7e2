#include "worker/slot.hpp"

namespace brood::worker {
namespace {

constexpr Seconds long_poll{30};

Evaluator::Limits limits_for(const wire::Lease& lease, const wire::Offer& worker) {
  // Reading a process's memory is dear, so all slots together do it about 100 times a second.
  return {.timeout = lease.timeout,
          .memory_mb = worker.has.memory_mb,
          .check_period = std::chrono::milliseconds(std::clamp(10 * worker.slots, 50, 500))};
}

}  // namespace

Slot::Slot(Crew& crew, std::stop_token stop)
    : crew_(crew), stop_(std::move(stop)), router_(crew.router, stop_) {}

void Slot::run() {
  RouterClient::Grant grant;
  // The first request does not wait, so that a worker that is too old hears of it at once.
  for (Seconds wait{0};
       crew_.outage.retry(stop_, [&] { grant = router_.lease(crew_.offer, wait); });
       wait = long_poll) {
    const bool has_notice = !grant.notice.empty();
    if (!grant.lease && !crew_.has_notice.exchange(has_notice) && has_notice)
      log::warn("{}", grant.notice);
    if (!grant.lease) evaluators_.clear();  // An idle worker holds no memory.
    while (grant.lease) grant.lease = work_on(*grant.lease);
  }
}

std::optional<wire::Lease> Slot::work_on(const wire::Lease& lease) {
  const Activity::Spell busy(crew_.activity);
  Heartbeats::Cover cover(crew_.heartbeats, lease);
  const std::stop_callback on_stop(stop_, [&] { cover.lost.request_stop(); });
  const wire::Report report = evaluate(lease, cover.lost.get_token());
  if (report.kind == wire::Report::Kind::error) {
    log::warn("a task of type {} failed: {}", lease.type, report.text);
  }
  std::optional<wire::Lease> next;
  if (!crew_.outage.retry(stop_, [&] { next = router_.report(report, &crew_.offer); })) {
    report_and_leave(report);
  }
  return next;
}

wire::Report Slot::evaluate(const wire::Lease& lease, const std::stop_token& stop) {
  wire::Report hand_back{.lease = lease.id};
  try {
    std::vector<Descriptor> held;
    for (const std::string& hash : lease.blobs) {
      const auto fetch = [&](const fs::path& file) { router_.download(hash, file); };
      if (!crew_.outage.retry(stop, [&] { held.push_back(crew_.cache.hold(hash, fetch, stop)); }))
        return hand_back;
    }
    if (stop.stop_requested()) return hand_back;
    const Command& command = crew_.programs.at(lease.type);
    if (crew_.one_evaluator_a_slot && !evaluators_.contains(command)) evaluators_.clear();
    Evaluator::Answer answer =
        evaluators_.try_emplace(command, command)
            .first->second.ask(request_line(lease), limits_for(lease, crew_.offer), stop);
    send_outbox(answer.blobs, stop);
    if (!answer.blobs.empty() && stop.stop_requested()) return hand_back;
    return {.lease = lease.id, .kind = answer.kind, .text = std::move(answer.text)};
  } catch (const std::exception& error) {
    return {.lease = lease.id, .kind = wire::Report::Kind::error, .text = error.what()};
  }
}

std::string Slot::request_line(const wire::Lease& lease) {
  // Made anew if it is gone: some systems clear out /tmp under programs that run for weeks.
  if (!outbox_ || !fs::exists(outbox_->path())) outbox_.emplace();
  return fmt::format(R"({{"type":{},"payload":{},"blobs":{},"outbox":{}}})",
                     raw_json::quote(lease.type), lease.payload,
                     raw_json::quote(crew_.cache.folder().string()),
                     raw_json::quote(outbox_->path().string()));
}

void Slot::send_outbox(const std::vector<std::string>& blobs, const std::stop_token& stop) {
  if (!outbox_) return;
  for (const std::string& hash : blobs) {
    crew_.outage.retry(stop, [&] { router_.upload(hash, outbox_->path() / hash); });
  }
  for (const auto& entry : fs::directory_iterator(outbox_->path())) fs::remove_all(entry);
}

void Slot::report_and_leave(const wire::Report& report) const {
  try {
    RouterClient(crew_.router, {}, Seconds(2)).report(report, nullptr);
  } catch (const Error& error) {
    log::warn("a task goes back only when its lease runs out: {}", error.what());
  }
}

}  // namespace brood::worker
