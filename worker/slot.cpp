#include "worker/slot.hpp"

namespace brood::worker {
namespace {

constexpr Seconds long_poll{30};
constexpr Seconds poll_with_faults{2};  // A type that passes the self-test later is offered soon.

Evaluator::Limits limits_for(const wire::Lease& lease, const wire::Offer& worker) {
  // Reading a process's memory is dear, so all slots together do it about 100 times a second.
  return {.timeout = lease.timeout,
          .memory_mb = worker.has.memory_mb,
          .check_period = std::chrono::milliseconds(std::clamp(10 * worker.slots, 50, 500))};
}

}  // namespace

Slot::Slot(SharedBySlots& shared, std::stop_token stop)
    : shared_(shared), stop_(std::move(stop)), router_(shared.router, stop_) {}

void Slot::run() {
  // The first request does not wait, so that a worker of another version is told at once.
  for (bool is_first = true;; is_first = false) {
    RouterClient::Grant grant;
    const auto ask = [&] {
      const auto offer = shared_.offered.offer();
      const Seconds wait = offer->faults.empty() ? long_poll : poll_with_faults;
      grant = router_.lease(*offer, is_first ? Seconds(0) : wait);
    };
    if (!shared_.outage.retry(stop_, ask)) return;
    shared_.offered.set_router_version(grant.router_version);
    if (grant.lease && grant.router_version.empty() &&
        shared_.programs.at(grant.lease->type).has_version) {
      shared_.outage.retry(stop_, [&] { router_.report({.lease = grant.lease->id}, nullptr); });
      continue;
    }
    if (!grant.lease) {
      const std::size_t hash = std::hash<std::string>()(grant.notice);
      if (shared_.notice_hash.exchange(hash) != hash && !grant.notice.empty())
        log::warn("{}", grant.notice);
      evaluators_.clear();  // An idle worker holds no memory.
    }
    while (grant.lease) grant.lease = work_on(*grant.lease);
  }
}

std::optional<wire::Lease> Slot::work_on(const wire::Lease& lease) {
  const Activity::Busy busy(shared_.activity);
  Heartbeats::Renewal renewal(shared_.heartbeats, lease);
  const std::stop_callback on_stop(stop_, [&] { renewal.lost.request_stop(); });
  const wire::Report report = evaluate(lease, renewal.lost.get_token());
  if (report.kind == wire::Report::Kind::error) {
    log::warn("a task of type {} failed: {}", lease.type, report.text);
  }
  std::optional<wire::Lease> next;
  const auto send = [&] { next = router_.report(report, shared_.offered.offer().get()); };
  if (!shared_.outage.retry(stop_, send)) report_and_leave(report);
  return next;
}

wire::Report Slot::evaluate(const wire::Lease& lease, const std::stop_token& stop) {
  wire::Report hand_back{.lease = lease.id};
  wire::RunDetails details{.worker = shared_.offered.offer()->name,
                           .program = shared_.programs.at(lease.type).name};
  try {
    BlobCache::Use blobs(shared_.cache);
    const auto fetch = std::bind_front(&RouterClient::download, &router_);
    if (!lease.blobs.empty())
      shared_.outage.retry(stop, [&] { blobs.load(lease.blobs, fetch, stop); });
    if (stop.stop_requested()) return hand_back;
    const Evaluator::Limits limits = limits_for(lease, *shared_.offered.offer());
    Evaluator::Answer answer = evaluator_for(lease.type).ask(request_line(lease), limits, stop);
    if (answer.kind == wire::Report::Kind::result) blobs.confirm();
    blobs.evict_afterwards(answer.spent);
    send_outbox(answer.blobs, stop);
    if (!answer.blobs.empty() && stop.stop_requested()) return hand_back;
    details.printed = std::move(answer.printed);
    return {.lease = lease.id,
            .kind = answer.kind,
            .text = std::move(answer.text),
            .details = details.text(),
            .is_final = answer.is_final};
  } catch (const std::exception& error) {
    return {.lease = lease.id,
            .kind = wire::Report::Kind::error,
            .text = error.what(),
            .details = details.text()};
  }
}

Evaluator& Slot::evaluator_for(const std::string& type) {
  const Program& program = shared_.programs.at(type);
  const std::uint64_t repairs = shared_.cache.repairs();
  const bool may_hold_damage = std::exchange(known_repairs_, repairs) != repairs;
  const bool needs_room = shared_.one_evaluator_a_slot && !evaluators_.contains(program.command);
  if (may_hold_damage || needs_room) evaluators_.clear();
  return evaluators_.try_emplace(program.command, program).first->second;
}

std::string Slot::request_line(const wire::Lease& lease) {
  // The outbox is made anew if it is gone: some systems clear out /tmp under programs that run for
  // weeks.
  if (!outbox_ || !fs::exists(outbox_->path())) outbox_.emplace();
  const auto& translate = shared_.programs.at(lease.type).translate;
  return fmt::format(
      R"({{"type":{},"payload":{},"blobs":{},"outbox":{}}})", raw_json::quote(lease.type),
      translate ? translate(lease.payload, shared_.cache.folder()) : lease.payload,
      raw_json::quote(shared_.cache.folder().string()), raw_json::quote(outbox_->path().string()));
}

void Slot::send_outbox(const std::vector<std::string>& blobs, const std::stop_token& stop) {
  if (!outbox_) return;
  for (const std::string& hash : blobs) {
    shared_.outage.retry(stop, [&] { router_.upload(hash, outbox_->path() / hash); });
  }
  for (const auto& entry : fs::directory_iterator(outbox_->path())) fs::remove_all(entry);
}

void Slot::report_and_leave(const wire::Report& report) const {
  try {
    RouterClient(shared_.router, {}, Seconds(2)).report(report, nullptr);
  } catch (const Error& error) {
    log::warn("a task goes back only when its lease runs out: {}", error.what());
  }
}

}  // namespace brood::worker
